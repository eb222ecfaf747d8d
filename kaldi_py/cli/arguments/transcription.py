"""What the commands that transcribe a decode share."""

from __future__ import annotations

import sys

from kaldi_py.cli.command import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from collections.abc import Iterable


def _type_error(message: str) -> Exception:
    from argparse import ArgumentTypeError

    return ArgumentTypeError(message)


def encoding_name(name: str) -> str:
    try:
        if " a".encode(name) == b" a":
            return name
    except LookupError, ValueError:
        pass
    raise _type_error(f"'{name}' is not an encoding that Kaldi's files can have")


def confidence(text: str) -> float:
    try:
        if 0 <= float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise _type_error(f"expected a confidence from 0 to 1, not '{text}'")


def add_cmd_option(parser: argparse.ArgumentParser) -> None:
    help = "launcher of a job per lattice file (default: in process)"
    parser.add_argument("--cmd", default="run.pl", help=help)


def add_unit_option(parser: argparse.ArgumentParser, when: str) -> None:
    help = f"match words or characters (default: char for Chinese and the like {when})"
    parser.add_argument("--unit", choices=("word", "char"), help=help)


def add_word_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", help="encoding of the words, if it is not UTF-8")
    help = "join word pieces into words (default: if the recipe's filter does)"
    parser.add_argument("--join-pieces", action="store_true", help=help)
    parser.add_argument("--keep-pieces", action="store_true", help="never join them")


def joins_pieces(arguments: argparse.Namespace) -> bool | None:
    if arguments.join_pieces and arguments.keep_pieces:
        raise UsageError("give --join-pieces or --keep-pieces, not both")
    return False if arguments.keep_pieces else arguments.join_pieces or None


def name_paths(arguments: argparse.Namespace, *names: str) -> None:
    """Give the positional `paths` their names, of which "graph" may be left out."""
    paths = arguments.paths
    if len(paths) == len(names) - 1:
        names = tuple(name for name in names if name != "graph")
    elif len(paths) != len(names):
        usage = " ".join("[GRAPH]" if name == "graph" else name.upper() for name in names)
        raise UsageError(f"expected {usage}, but got {len(paths)} of them")
    elif arguments.graph:
        raise UsageError("give the graph as an argument or as --graph, not both")
    vars(arguments).update(zip(names, paths, strict=True))


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        print(f"warning: {message}", file=sys.stderr, flush=True)
