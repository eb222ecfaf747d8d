"""The options of the commands that read references and hypotheses as text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kaldi_py.cli.arguments.decode import add_output_option
from kaldi_py.metrics.alignment import MODES
from kaldi_py.table.outputs import Output, print_text
from kaldi_py.text.inputs.detection import FORMATS
from kaldi_py.text.rules import CASE_LANGUAGES, NORMALISERS, NUMBER_LANGUAGES, UNITS
from kaldi_py.text.settings import TextOptions

if TYPE_CHECKING:
    import argparse


def add_output_options(parser: argparse.ArgumentParser) -> None:
    add_output_option(parser)
    parser.add_argument("--json", action="store_true", help="print everything as data")
    parser.add_argument(
        "--color", choices=["auto", "always", "never"], default="auto", help="of the alignments"
    )


def colour_of(arguments: argparse.Namespace) -> str:
    """A file is no terminal, though standard output may be one."""
    return "never" if arguments.color == "auto" and arguments.output != "-" else arguments.color


def open_output(path: str, description: str, start: bytes, inputs: list[str]) -> Output:
    """Standard output, or a file that is new or whose `start` shows an earlier output."""
    if path == "-":
        return Output(path)
    from kaldi_py.recipe.outputs import GuardedOutput, OutputKind

    return GuardedOutput(path, OutputKind(description, start), tuple(inputs))


def print_json(data: object) -> None:
    from kaldi_py.metrics.render.error_rate_json import as_json

    print_text(as_json(data) + b"\n")


def add_text_options(parser: argparse.ArgumentParser, mode: str = "all") -> None:
    """Leaves in the arguments what `text_options` reads."""
    add = parser.add_argument_group("reading").add_argument
    add(
        "--format",
        default="auto",
        help=f"{', '.join(FORMATS)}; or one for each file, with commas (default: auto)",
    )
    add("--encoding", help="of the text files, if not UTF-8")
    add("--id-field", metavar="NAME", help="JSON field or column of the utterance ids")
    add("--text-field", metavar="NAME", help="that of the words")
    add("--ref-field", metavar="NAME", help="that of the references, where it differs")
    add("--hyp-field", metavar="NAME", help="that of the hypotheses, where it differs")

    add = parser.add_argument_group("counting").add_argument
    add(
        "--unit",
        choices=list(UNITS),
        default="word",
        help="mixed counts each Han character and each other word once (default: word)",
    )
    add("--count-spaces", action="store_true", help="with --unit char, as jiwer's CER does")
    add(
        "--mode",
        choices=MODES,
        default=mode,
        help=f"a missing hypothesis is an error, left out, or deletions (default: {mode})",
    )
    add("--sclite", action="store_true", help="sclite's costs and { a / b }; implies --ignore-case")
    add("-D", "--optional-words", action="store_true", help="sclite's -D: (uh) may be left out")
    add("-F", "--fragments", action="store_true", help="sclite's -F: th- matches the")
    add("--glm", metavar="FILE", help="NIST's mapping rules; these three imply --sclite")

    add = parser.add_argument_group("normalisation, of both sides, in this order").add_argument
    add("--join-pieces", action="store_true", help="make words of SentencePiece or BPE pieces")
    add("--nfkc", action="store_true", help="unify Unicode widths and forms")
    add("--ignore-marks", action="store_true", help="drop Arabic and Hebrew points, and invisibles")
    add("--simplified", action="store_true", help="convert traditional Chinese, by OpenCC")
    case: dict[str, Any] = {"action": "store_const", "dest": "ignore_case"}
    add("--ignore-case", const=True, help="fold upper and lower case", **case)
    add("--no-ignore-case", const=False, help="keep them apart, under --sclite too", **case)
    add("--language", choices=CASE_LANGUAGES, help="fold case as Turkish or Azerbaijani does")
    add("--replace-letters", metavar="FILE", help="table of letters to replace within words")
    add("--normalise", choices=NORMALISERS, help="apply the normaliser of the public leaderboards")
    add("--ignore", action="append", default=[], metavar="'TOKEN ...'", help="drop these tokens")
    add("--replace", metavar="FILE", help="table of `old text<TAB>new text` lines")
    add("--numbers", choices=NUMBER_LANGUAGES, help="spell out numerals in English or Chinese")
    add("--ignore-punctuation", action="store_true", help="drop punctuation")


def text_options(arguments: argparse.Namespace) -> TextOptions:
    """The keyword arguments for `TextSettings.of`, and for the functions that call it."""
    options: Any = {name: getattr(arguments, name) for name in TextOptions.__annotations__}
    return options | {"ignore": " ".join(arguments.ignore)}
