"""Favour names and phrases wherever the lattices hold them, in a new decode directory.

PHRASES has one on each line, in any case, with or without its own bonus at the end. A bonus comes
off the graph cost of a path for each occurrence, so 2.3 makes the path ten times as likely.
"""

from __future__ import annotations

from kaldi_py.cli.arguments import scoring as score_options
from kaldi_py.keywords.boosting import USUAL_BONUS, boost
from kaldi_py.table.outputs import print_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

GROUP = "Working with decodes"
EXAMPLE = (
    "kaldi-py boost exp/tri1/decode_dev names.txt exp/tri1/decode_dev_names --data data/dev --tune"
)

expand_arguments = score_options.expand_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("decode", help="decode directory, with lat.N.gz")
    add("phrases", help="file of words and phrases")
    add("output", help="the new decode directory")
    usual = f"for the lines without their own (default: as --params-from, or {USUAL_BONUS:g})"
    add("--bonus", type=float, metavar="B", help=usual)
    add("--tune", action="store_true", help="choose the bonus with the fewest errors on --data")
    add("--data", metavar="DIR", help="data directory, to score before and after")
    add("--graph", "--words", help="directory with words.txt (default: the decode's own)")
    score_options.add_score_options(parser, unit=None)
    add("--recipe", metavar="DIR", help="take the filters from this recipe")


def run(arguments: argparse.Namespace) -> int:
    print_text(f"{boost(**vars(arguments), progress=True)}\n")
    return 0
