"""The programs with which a recipe rewrites text before scoring, and the split into characters."""

from __future__ import annotations

import errno
import os

from kaldi_py.errors import KaldiPyError, printable

REFERENCE_FILTERS = ("wer_ref_filter", "wer_output_filter")
HYPOTHESIS_FILTERS = ("wer_hyp_filter", "wer_output_filter")


def find_filter(*names: str) -> str | None:
    """The first executable of these names under `local/`."""
    paths = (f"local/{name}" for name in names)
    return next((p for p in paths if os.path.isfile(p) and os.access(p, os.X_OK)), None)


def run_filter(program: str | None, text: bytes) -> bytes:
    if program is None:
        return text
    import subprocess

    # Every recipe's path.sh sets the C locale, and filters are written for it.
    environment = None if os.environ.get("LC_ALL") else os.environ | {"LC_ALL": "C"}

    def run(*command: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(command, input=text, stdout=subprocess.PIPE, env=environment)

    try:
        result = run(program)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise KaldiPyError(f"{program}: cannot run it; check its #! line ({error})") from None
        result = run("bash", program)  # What a shell does with a script that has no #! line.
    if result.returncode:
        raise KaldiPyError(f"{program} failed with status {result.returncode}")
    return result.stdout


def is_markup(word: str) -> bool:
    """Whether Kaldi's CER script keeps a word whole: `[noise]`, `<unk>`, `!SIL`."""
    bracketed = any(0 <= word.find(pair[0]) < word.rfind(pair[1]) for pair in ("[]", "<>"))
    return bracketed or "!SIL" in word


def spaced_characters(word: bytes, encoding: str) -> bytes:
    try:
        parts = word.decode(encoding).split()
    except UnicodeDecodeError:
        raise KaldiPyError(
            f"'{printable(word, 30)}' is not {encoding}, so its characters are unknown; "
            "name the encoding, as in --encoding gbk"
        ) from None
    return " ".join(part if is_markup(part) else " ".join(part) for part in parts).encode(encoding)
