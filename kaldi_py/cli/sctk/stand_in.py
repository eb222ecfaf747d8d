"""Runs a stand-in, and passes what it does not provide to a real SCTK."""

from __future__ import annotations

import os
import sys

from kaldi_py import log
from kaldi_py.cli.tool_support.openfst import is_ours
from kaldi_py.errors import KaldiPyError
from kaldi_py.table.inputs import open_file, open_input
from kaldi_py.table.outputs import print_text
from kaldi_py.table.text import clean_spaces, read_text

# Debian keeps the programs off the PATH.
_DEBIAN_FOLDER = "/usr/lib/sctk/bin"


class NotProvided(KaldiPyError):
    """The message names an option that only a real SCTK has."""


def _sctk_folders() -> list[str]:
    """`KALDI_PY_SCTK` names the only folder to look in. If it is empty there is none."""
    if "KALDI_PY_SCTK" in os.environ:
        return list(filter(None, [os.environ["KALDI_PY_SCTK"]]))
    return [*os.environ.get("PATH", "").split(os.pathsep), _DEBIAN_FOLDER]


def find_real(name: str, folders: list[str]) -> str | None:
    """Find the first program of this name that does not lead back to us."""
    for folder in folders:
        path = os.path.abspath(os.path.join(folder, name))
        if os.path.isfile(path) and os.access(path, os.X_OK) and not is_ours(path):
            return path
    return None


def run_stand_in(name: str, arguments: list[str]) -> int:
    module = f"kaldi_py.cli.sctk.{name.partition('.')[0]}"
    __import__(module)
    if arguments == ["--help"]:
        print_text(sys.modules[module].__doc__ or "")
        return 0
    try:
        sys.modules[module].run(arguments)
    except NotProvided as lack:
        if not (real := find_real(name, _sctk_folders())):
            raise KaldiPyError(
                f"{lack} is not provided by kaldi-py; put a real SCTK on the PATH, "
                "or name its bin folder in KALDI_PY_SCTK"
            ) from None
        folder = os.path.dirname(real)
        if name == "hubscr.pl":
            # Its -p would lead it back to the stand-ins.
            before = ["", *arguments]
            arguments = [folder if before[n] == "-p" else word for n, word in enumerate(arguments)]
        path = folder + os.pathsep + os.environ.get("PATH", "")
        os.execve(real, [real, *arguments], os.environ | {"PATH": path})
    return 0


def read_input(path: str | None) -> bytes:
    """Read a file, or for None standard input, as people save it."""
    return clean_spaces(read_text(open_input("-") if path is None else open_file(path)))


def warn(message: str) -> None:
    log.write(f"Warning: {message}\n")
