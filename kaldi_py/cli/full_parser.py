"""A command's line as argparse reads it, with its help and its messages."""

from __future__ import annotations

import argparse
import os

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import NoReturn


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise KaldiPyError(f"{message}; see {self.prog} --help")


def _formatter(prog: str) -> argparse.HelpFormatter:
    # Left to find the width itself, argparse imports shutil and all its codecs on every run.
    width = os.get_terminal_size(1).columns if os.isatty(1) else 0
    return argparse.RawDescriptionHelpFormatter(prog, width=min(width or 100, 100) - 2)


def parse_fully(name: str, module: ModuleType, words: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog=f"kaldi-py {name}",
        description=module.__doc__,
        epilog=f"example:\n  {module.EXAMPLE}",
        formatter_class=_formatter,
        allow_abbrev=False,
    )
    module.add_arguments(parser)
    parsed, left_over = parser.parse_known_args(words)
    # Options between the items of a list need a second, slower way of parsing.
    return parser.parse_intermixed_args(words) if left_over else parsed
