"""Fit word confidences to a decode that has references, or measure them on one.

The fitted file is for `kaldi-py transcribe --calibration`.
"""

from __future__ import annotations

import os

from kaldi_py.cli.arguments.decode import add_decode_options, add_output_option, decode_options
from kaldi_py.cli.arguments.transcription import (
    add_cmd_option,
    add_unit_option,
    add_word_options,
    joins_pieces,
    name_paths,
    warn,
)
from kaldi_py.cli.command import UsageError
from kaldi_py.recipe.outputs import OutputKind, check_output, write_output
from kaldi_py.transcription.calibrate import CalibrationResult, calibrate
from kaldi_py.transcription.quality import REVIEW_PERCENTS, Quality

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py calibrate data/dev exp/tri1/decode_dev calibration.json"

_PATHS = "DATA [GRAPH] DECODE CALIBRATION"
_TABLE_FILE = OutputKind("a table of confidences", rb"\d+ words, \d+ wrong +raw", signed=True)
_JSON_FILE = OutputKind(
    "the JSON of confidences", rb'\{"version": \d+, "unit": "\w+", "lm_weight"', signed=True
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    parser.usage = f"%(prog)s [options] {_PATHS}"
    add(
        "paths",
        nargs="+",
        metavar=_PATHS,
        help="the directories, and the file to write or with --evaluate to read",
    )
    add("--evaluate", action="store_true", help="measure the file on this decode; fit nothing")
    add_unit_option(parser, "if the references cut words differently")
    add("--json", action="store_true", help="print the figures as JSON")
    add_output_option(parser)
    add_word_options(parser)
    add_cmd_option(parser)
    add_decode_options(parser)


def _row(name: str, raw: float | None, calibrated: float | None, style: str) -> str:
    cells = ("-" if value is None else format(value, style) for value in (raw, calibrated))
    return f"{name:42}" + "".join(f"{cell:>12}" for cell in cells) + "\n"


def _table(raw: Quality, fitted: Quality) -> str:
    entropies = raw.normalised_cross_entropy, fitted.normalised_cross_entropy
    return (
        f"{f'{raw.words} words, {raw.wrong} wrong':42}{'raw':>12}{'calibrated':>12}\n"
        + _row("Normalised cross entropy", *entropies, ".3f")
        + _row("Calibration error", raw.calibration_error, fitted.calibration_error, ".1%")
        + "".join(
            _row(
                f"Errors caught by reviewing {n}% of words", raw.caught[n], fitted.caught[n], ".1%"
            )
            for n in REVIEW_PERCENTS
        )
    )


def _summary(result: CalibrationResult, written: str | None) -> str:
    text = _table(result.raw, result.calibrated)
    if result.unit == "char":
        text += "A word counts as right if its characters are.\n"
    if written:
        text += f"Wrote {written}. It was fitted on these words; "
        text += "--evaluate measures it on others.\n"
    if result.left_out:
        text += f"Left out {result.left_out} words that are filtered or have no reference.\n"
    return text


def run(arguments: argparse.Namespace) -> int:
    name_paths(arguments, "data", "graph", "decode", "calibration")
    kind = _JSON_FILE if arguments.json else _TABLE_FILE
    if os.path.abspath(arguments.output) == os.path.abspath(arguments.calibration):
        raise UsageError("-o is for the figures, so it cannot name the calibration")
    check_output(arguments.output, kind)
    same_names = ("data", "evaluate", "unit", "encoding", "cmd")
    result = calibrate(
        arguments.decode,
        arguments.calibration,
        **decode_options(arguments),
        **{name: getattr(arguments, name) for name in same_names},
        join_pieces=joins_pieces(arguments),
        progress=True,
    )
    warn(result.warnings)
    written = None if arguments.evaluate else arguments.calibration
    content = result.json() if arguments.json else _summary(result, written)
    write_output(arguments.output, content, kind)
    return 0
