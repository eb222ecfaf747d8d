"""Write a data directory of the surest hypotheses, or of the references that lattices bear out.

--min-confidence and --hours are for semi-supervised training, and write hypotheses as the text.
--max-oracle-wer and --drop-worst are for cleaning transcribed data, and keep its text.
"""

from __future__ import annotations

import os
import sys

from kaldi_py.cli.arguments.decode import add_decode_options, add_output_option, decode_options
from kaldi_py.cli.arguments.transcription import (
    add_cmd_option,
    add_unit_option,
    confidence,
    name_paths,
    warn,
)
from kaldi_py.cli.command import UsageError
from kaldi_py.recipe.outputs import OutputKind, check_output, write_output
from kaldi_py.transcription.selection import render
from kaldi_py.transcription.selection.select import select

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py select exp/tri1/decode_pool data/pool data/pool_sure --min-confidence 0.9"

_PATHS = "[GRAPH] DECODE DATA OUT"
_LIST_FILE = OutputKind("a list of utterances", rb"\S+\t[\d.]+\t|Kept ")
_JSON_FILE = OutputKind(
    "the JSON of a selection", rb'\{"version": \d+, "by": "\w+", "output"', True
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = f"%(prog)s [options] {_PATHS}"
    add("paths", nargs="+", metavar=_PATHS, help="OUT is the new data directory; --list has none")
    add("--min-confidence", type=confidence, metavar="C", help="keep utterances this sure")
    add("--hours", type=float, metavar="H", help="keep the surest utterances up to this length")
    add("--calibration", metavar="FILE", help="from kaldi-py calibrate")
    add("--max-oracle-wer", type=float, metavar="PERCENT", help="drop references with a higher one")
    add("--drop-worst", type=int, metavar="N", help="drop the N references with the highest")
    add_unit_option(parser, "in oracle errors")
    add("--list", action="store_true", help="only list the hypotheses kept or references dropped")
    add("--json", action="store_true", help="print JSON")
    add_output_option(parser)
    add_cmd_option(parser)
    add_decode_options(parser)


def _is_decode(path: str | None) -> bool:
    return path is not None and os.path.exists(f"{path}/lat.1.gz")


def run(arguments: argparse.Namespace) -> int:
    arguments.out = None
    name_paths(arguments, "graph", "decode", "data", *([] if arguments.list else ["out"]))
    if arguments.list and _is_decode(arguments.graph) and not _is_decode(arguments.decode):
        raise UsageError("--list writes no directory, so it takes no OUT")
    if _is_decode(arguments.data):
        raise UsageError(f"{arguments.data} is a decode directory; expected {_PATHS}, or --list")
    kind = _JSON_FILE if arguments.json else _LIST_FILE
    check_output(arguments.output, kind)
    same_names = ("min_confidence", "hours", "max_oracle_wer", "drop_worst", "unit", "calibration")
    selection = select(
        arguments.decode,
        arguments.data,
        arguments.out,
        **decode_options(arguments),
        **{name: getattr(arguments, name) for name in same_names},
        cmd=arguments.cmd,
        progress=True,
    )
    warn(selection.warnings)
    if arguments.json:
        write_output(arguments.output, render.as_json(selection, arguments.list), kind)
    elif arguments.list:
        write_output(arguments.output, render.listing(selection), kind)
        print(render.summary(selection), end="", file=sys.stderr, flush=True)
    else:
        write_output(arguments.output, render.summary(selection), kind)
    return 0
