"""Vote among several recognisers' CTMs, and write a CTM.

Name the best system first, since its votes weigh a little more. For decodes with lattices,
`kaldi-py combine` has more to go on.
"""

from __future__ import annotations

from kaldi_py.cli.arguments.decode import add_output_option
from kaldi_py.cli.arguments.transcription import add_unit_option, confidence, warn
from kaldi_py.recipe.outputs import OutputKind, check_output, write_output
from kaldi_py.transcription.render.formats import CTM_FILE
from kaldi_py.transcription.rover import NULL_CONFIDENCE, rover

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py rover tri1.ctm tri2.ctm whisper.ctm -o voted.ctm"

_JSON_FILE = OutputKind(
    "the JSON of a vote", rb'\{"version": \d+, "by": "\w+", "unit"', signed=True
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("ctms", nargs="+", metavar="CTM", help="two or more, of the same recordings")
    add("--by", choices=("count", "confidence"), help="default: confidence, if every word has one")
    add(
        "--null-confidence",
        type=confidence,
        default=NULL_CONFIDENCE,
        metavar="P",
        help=f"the confidence of a vote for no word (default {NULL_CONFIDENCE})",
    )
    add_unit_option(parser, "if the systems cut words differently")
    add("--keep-case", action="store_true", help="take words that differ in case as different")
    add("--json", action="store_true", help="write JSON, not a CTM")
    add_output_option(parser)


def run(arguments: argparse.Namespace) -> int:
    kind = _JSON_FILE if arguments.json else CTM_FILE
    check_output(arguments.output, kind)
    same_names = ("by", "null_confidence", "unit", "keep_case")
    options = {name: getattr(arguments, name) for name in same_names}
    voted = rover(arguments.ctms, **options, progress=True)
    warn(voted.warnings)
    content = voted.json() if arguments.json else voted.ctm()
    write_output(arguments.output, content, kind, tuple(arguments.ctms))
    return 0
