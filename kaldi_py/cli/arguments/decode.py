"""The options by which every command takes a decode, and names its output."""

from __future__ import annotations

from kaldi_py.cli.command import boolean

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from typing import Any

_TUNED = "default: as tuned by scoring"
_OPTIONS: dict[str, dict[str, Any]] = {
    "graph": {"help": "graph or lang directory, or its words.txt (default: the decode's own)"},
    "lmwt": {"type": float, "help": f"LM weight ({_TUNED})"},
    "wip": {"type": float, "help": f"word insertion penalty ({_TUNED})"},
    "params_from": {"metavar": "DEV_DECODE", "help": "use what was tuned on this scored decode"},
    "decode_mbr": {
        "type": boolean,
        "metavar": "true|false",
        "help": f"take the words of minimum Bayes risk, not the best path ({_TUNED})",
    },
    "beam": {"type": float, "help": f"pruning beam before MBR decoding ({_TUNED}, or else 6)"},
}


def add_decode_options(parser: argparse.ArgumentParser, without: tuple[str, ...] = ()) -> None:
    """Each option's destination has the name of the library functions' argument."""
    group = parser.add_argument_group("the decode")
    for name, details in _OPTIONS.items():
        if name not in without:
            aliases = ["--words"] if name == "graph" else []
            group.add_argument(f"--{name.replace('_', '-')}", *aliases, **details)


def decode_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The options of `add_decode_options`, as keyword arguments."""
    return {name: getattr(arguments, name) for name in _OPTIONS if hasattr(arguments, name)}


def add_output_option(parser: argparse.ArgumentParser) -> None:
    """For `recipe.outputs`, to which `-` is standard output."""
    parser.add_argument(
        "-o", "--output", default="-", metavar="FILE", help="write here, not to standard output"
    )
