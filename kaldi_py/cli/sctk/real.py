"""Finds a real SCTK, and hands it what the stand-ins do not provide."""

from __future__ import annotations

import os
from typing import NoReturn

from kaldi_py.cli.tool_support.openfst import is_ours
from kaldi_py.errors import KaldiPyError

# Debian keeps the programs off the PATH.
_DEBIAN_FOLDER = "/usr/lib/sctk/bin"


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


def hand_over(name: str, arguments: list[str], lack: str) -> NoReturn:
    """Become the real program, or else name what we `lack`."""
    if not (real := find_real(name, _sctk_folders())):
        raise KaldiPyError(
            f"{lack} is not provided by kaldi-py; put a real SCTK on the PATH, "
            "or name its bin folder in KALDI_PY_SCTK"
        )
    folder = os.path.dirname(real)
    if name == "hubscr.pl":
        # Its -p would lead it back to the stand-ins.
        before = ["", *arguments]
        arguments = [folder if before[n] == "-p" else word for n, word in enumerate(arguments)]
    path = folder + os.pathsep + os.environ.get("PATH", "")
    os.execve(real, [real, *arguments], os.environ | {"PATH": path})
