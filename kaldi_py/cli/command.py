"""Runs a module of `kaldi_py.cli.commands`.

Such a module has a docstring whose first line is its summary, `GROUP`, `EXAMPLE`,
`add_arguments(parser)` and `run(arguments) -> int`.
"""

from __future__ import annotations

from kaldi_py.cli.quick_parser import NeedsArgparse, QuickParser
from kaldi_py.errors import KaldiPyError, spell_as_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType


class UsageError(KaldiPyError):
    pass


def boolean(text: str) -> bool:
    """The type of a `--flag true` option, as Kaldi's scripts spell them."""
    if text not in ("true", "false"):
        from argparse import ArgumentTypeError

        raise ArgumentTypeError(f"expected true or false, not '{text}'")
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
    if hasattr(module, "expand_arguments"):
        arguments = module.expand_arguments(arguments)
    words = _attach_negatives(list(map(_respell, arguments)))
    try:
        module.add_arguments(parser := QuickParser())
        parsed = parser.parse(words)
    except NeedsArgparse:
        parsed = None
    if parsed is None:
        from kaldi_py.cli.full_parser import parse_fully

        parsed = parse_fully(name, module, words)
    return module.run(parsed)
