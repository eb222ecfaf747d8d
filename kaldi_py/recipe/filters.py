"""The programs with which a recipe rewrites text before scoring, and the split into characters."""

from __future__ import annotations

import errno
import os

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.recipe.record import fingerprints

REFERENCE_FILTERS = ("wer_ref_filter", "wer_output_filter")
HYPOTHESIS_FILTERS = ("wer_hyp_filter", "wer_output_filter")
_SIGNS = ("path.sh", "run.sh", "steps", "exp")


class Filters:
    """The executable filters in the `local/` of a recipe's directory. None stands for no recipe."""

    def __init__(self, root: str | None) -> None:
        self.root = root
        self.reference_program = self._find(REFERENCE_FILTERS)
        self.hypothesis_program = self._find(HYPOTHESIS_FILTERS)
        self.tokenizer = self._find(("character_tokenizer",))

    def _find(self, names: tuple[str, ...]) -> str | None:
        return find_filter(*names, root=self.root) if self.root else None

    @property
    def programs(self) -> list[str]:
        """Those that rewrite words, each once."""
        return list(dict.fromkeys(filter(None, (self.reference_program, self.hypothesis_program))))

    def fingerprints(self) -> dict[str, str | None]:
        return fingerprints(filter(None, (*self.programs, self.tokenizer)))

    def reference(self, text: bytes) -> bytes:
        return run_filter(self.reference_program, text, self.root)

    def hypotheses(self, text: bytes) -> bytes:
        return run_filter(self.hypothesis_program, text, self.root)

    def characters(self, text: bytes) -> bytes:
        return run_filter(self.tokenizer, text, self.root)


def recipe_above(path: str) -> str | None:
    """The nearest directory that holds `path` and has a `local/`, as a recipe has.

    /usr has one too, so other than the working directory it needs a second sign.
    """
    for resolve in (os.path.abspath, os.path.realpath):
        folder = resolve(path)
        while folder != (parent := os.path.dirname(folder)):
            folder = parent
            if os.path.isdir(f"{folder}/local") and (
                folder == os.getcwd() or any(os.path.exists(f"{folder}/{n}") for n in _SIGNS)
            ):
                return min(folder, os.path.relpath(folder), key=len)
    return None


def find_filter(*names: str, root: str = ".") -> str | None:
    """The first executable of these names under `local/`."""
    paths = (os.path.normpath(f"{root}/local/{name}") for name in names)
    return next((p for p in paths if os.path.isfile(p) and os.access(p, os.X_OK)), None)


def run_filter(program: str | None, text: bytes, root: str | None = None) -> bytes:
    """Filters name their files from the recipe's directory, so they run there."""
    if program is None:
        return text
    import subprocess

    # Every recipe's path.sh sets the C locale, and filters are written for it.
    environment = None if os.environ.get("LC_ALL") else os.environ | {"LC_ALL": "C"}

    def run(*command: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            command, input=text, stdout=subprocess.PIPE, env=environment, cwd=root
        )

    path = os.path.abspath(program)
    try:
        result = run(path)
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise KaldiPyError(f"{program}: cannot run it; check its #! line ({error})") from None
        result = run("bash", path)  # What a shell does with a script that has no #! line.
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
            f"name the encoding, as in {option('encoding', 'gbk')}"
        ) from None
    return " ".join(part if is_markup(part) else " ".join(part) for part in parts).encode(encoding)
