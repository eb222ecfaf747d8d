"""Runs a module of `kaldi_py.cli.commands`.

Such a module has a docstring whose first line is its summary, `GROUP`, `EXAMPLE`,
`add_arguments(parser)` and `run(arguments) -> int`.
"""

from __future__ import annotations

import argparse
import os

from kaldi_py.errors import KaldiPyError, spell_as_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import NoReturn


class UsageError(KaldiPyError):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def _formatter(prog: str) -> argparse.HelpFormatter:
    # Left to find the width itself, argparse imports shutil and all its codecs on every run.
    width = os.get_terminal_size(1).columns if os.isatty(1) else 0
    return argparse.RawDescriptionHelpFormatter(prog, width=min(width or 100, 100) - 2)


def boolean(text: str) -> bool:
    """The type of a `--flag true` option, as Kaldi's scripts spell them."""
    if text not in ("true", "false"):
        raise argparse.ArgumentTypeError(f"expected true or false, not '{text}'")
    return text == "true"


def _respell(word: str) -> str:
    """Kaldi's scripts take `--min_lmwt` for `--min-lmwt`."""
    name, equals, value = word.partition("=")
    return name.replace("_", "-") + equals + value if word.startswith("--") else word


def _attach_negatives(words: list[str]) -> list[str]:
    """argparse would take a list such as -0.5,0.0 for an option."""
    attached: list[str] = []
    for word in words:
        negative = word[:1] == "-" and (word[1:2].isdigit() or word[1:2] == ".")
        if negative and attached and attached[-1].startswith("--") and "=" not in attached[-1]:
            attached[-1] += "=" + word
        else:
            attached.append(word)
    return attached


def run_command(name: str, module: ModuleType, arguments: list[str]) -> int:
    spell_as_options()
    parser = _Parser(
        prog=f"kaldi-py {name}",
        description=module.__doc__,
        epilog=f"example:\n  {module.EXAMPLE}",
        formatter_class=_formatter,
        allow_abbrev=False,
    )
    module.add_arguments(parser)
    if hasattr(module, "expand_arguments"):
        arguments = module.expand_arguments(arguments)
    words = _attach_negatives(list(map(_respell, arguments)))
    parsed, left_over = parser.parse_known_args(words)
    # Options between the items of a list need a second, slower way of parsing.
    return module.run(parser.parse_intermixed_args(words) if left_over else parsed)
