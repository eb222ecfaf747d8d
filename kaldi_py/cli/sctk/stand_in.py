"""Runs a stand-in, and passes what it does not provide to a real SCTK."""

from __future__ import annotations

import sys

from kaldi_py import log
from kaldi_py.errors import KaldiPyError
from kaldi_py.table.inputs import open_file, open_input
from kaldi_py.table.outputs import print_text
from kaldi_py.table.text import clean_spaces, read_text


class NotProvided(KaldiPyError):
    """The message names an option that only a real SCTK has."""


def run_stand_in(name: str, arguments: list[str]) -> int:
    module = f"kaldi_py.cli.sctk.{name.partition('.')[0]}"
    __import__(module)
    if arguments == ["--help"]:
        print_text(sys.modules[module].__doc__ or "")
        return 0
    try:
        sys.modules[module].run(arguments)
    except NotProvided as lack:
        from kaldi_py.cli.sctk.real import hand_over

        hand_over(name, arguments, str(lack))
    return 0


def read_input(path: str | None) -> bytes:
    """Read a file, or for None standard input, as people save it."""
    return clean_spaces(read_text(open_input("-") if path is None else open_file(path)))


def warn(message: str) -> None:
    log.write(f"Warning: {message}\n")
