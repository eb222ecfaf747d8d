"""The options of the commands that read references and hypotheses as text."""

from __future__ import annotations

import argparse
from typing import Any

from kaldi_py.metrics.alignment import MODES
from kaldi_py.table.outputs import print_text
from kaldi_py.text.formats.reading import FORMATS
from kaldi_py.text.rules import NUMBER_LANGUAGES, UNITS, TextRules
from kaldi_py.text.settings import TextOptions, TextSettings


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print everything as data")
    parser.add_argument(
        "--color", choices=["auto", "always", "never"], default="auto", help="of the alignments"
    )


def print_json(data: object) -> None:
    import json

    text = json.dumps(data, ensure_ascii=False, allow_nan=False) + "\n"
    print_text(text.encode(errors="backslashreplace"))


def add_text_options(parser: argparse.ArgumentParser, mode: str = "all") -> None:
    """Leaves in the arguments what `text_options` reads."""
    add = parser.add_argument_group("reading and counting").add_argument
    add(
        "--format",
        choices=FORMATS,
        default="auto",
        help="`id words`, `words (id)`, or plain parallel lines (default: auto)",
    )
    add("--encoding", help="of the text files, if not UTF-8")
    add(
        "--unit",
        choices=list(UNITS),
        default="word",
        help="mixed counts each Han character and each other word once (default: word)",
    )
    add(
        "--mode",
        choices=MODES,
        default=mode,
        help=f"a missing hypothesis is an error, left out, or deletions (default: {mode})",
    )
    add("--sclite", action="store_true", help="sclite's costs and { a / b }; implies --ignore-case")

    add = parser.add_argument_group("normalisation, of both sides").add_argument
    add("--nfkc", action="store_true", help="unify Unicode widths and forms")
    add("--ignore-case", action=argparse.BooleanOptionalAction, help="fold upper and lower case")
    add("--ignore", action="append", default=[], metavar="'TOKEN ...'", help="drop these tokens")
    add("--replace", metavar="FILE", help="table of `old text<TAB>new text` lines")
    add("--numbers", choices=NUMBER_LANGUAGES, help="spell out numerals in English or Chinese")
    add("--ignore-punctuation", action="store_true", help="drop punctuation")


def text_options(arguments: argparse.Namespace) -> TextOptions:
    """The keyword arguments for `TextSettings.of`, and for the functions that call it."""
    options: Any = {name: getattr(arguments, name) for name in TextOptions.__annotations__}
    return options | {"ignore": " ".join(arguments.ignore)}


def text_rules(arguments: argparse.Namespace) -> TextRules:
    return TextSettings.of(**text_options(arguments)).rules
