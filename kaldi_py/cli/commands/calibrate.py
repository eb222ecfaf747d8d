"""Fit word confidences to a decode that has references, or measure them on one.

The fitted file is for `kaldi-py transcribe --calibration`. Run it in the recipe's directory,
where it finds local/wer_*_filter.
"""

from __future__ import annotations

import argparse
import os
from functools import partial

from kaldi_py.cli.arguments.transcription import add_decoding_options, decoding_options, warn
from kaldi_py.table.outputs import print_text
from kaldi_py.transcription.calibration import fit_calibration, load_calibration
from kaldi_py.transcription.correctness import judge
from kaldi_py.transcription.quality import REVIEW_PERCENTS, Quality, measure_quality
from kaldi_py.transcription.transcript import choose_weights, transcribe

GROUP = "Working with decodes"
EXAMPLE = "kaldi-py calibrate data/dev exp/tri1/graph exp/tri1/decode_dev calibration.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", help="data directory, with text")
    add("graph", help="graph or lang directory, with words.txt")
    add("decode", help="decode directory, with lat.N.gz")
    add("calibration", help="the file to write, or with --evaluate to read")
    add("--evaluate", action="store_true", help="measure the file on this decode; fit nothing")
    add(
        "--unit",
        choices=("word", "char"),
        default="word",
        help="with char, a word is right if its characters are, however the reference is spaced",
    )
    add_decoding_options(parser)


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


def run(arguments: argparse.Namespace) -> int:
    path, options = arguments.calibration, decoding_options(arguments)
    # Also without --evaluate, so that a mistyped argument cannot overwrite some other file.
    stored = arguments.evaluate or (os.path.isfile(path) and os.path.getsize(path) > 0)
    calibration = load_calibration(path) if stored else None
    # Chosen once, so that the raw and the calibrated figures are of the same words.
    fitted = calibration.weights if calibration and arguments.evaluate else None
    options |= choose_weights(arguments.decode, arguments.lmwt, arguments.wip, fitted)._asdict()
    decode = partial(transcribe, arguments.graph, arguments.decode, with_rivals=False, **options)
    raw = decode()
    for warning in raw.warnings:
        warn(warning)
    text_path = f"{arguments.data}/text"
    verdicts = judge(raw.utterances, text_path, arguments.unit, arguments.encoding or "utf-8")
    if calibration and arguments.evaluate:
        calibrated = decode(calibration=calibration).utterances
        note = ""
    else:
        calibration = fit_calibration(raw.utterances, verdicts, raw.plan.weights)
        calibration.save(path)
        calibrated = list(map(calibration.apply, raw.utterances))
        note = f"Wrote {path}. It was fitted on these words; --evaluate measures it on others.\n"
    if unjudged := verdicts.count(None):
        note += f"Left out {unjudged} words that are filtered or have no reference.\n"
    qualities = [
        measure_quality((word.confidence for each in utterances for word in each.words), verdicts)
        for utterances in (raw.utterances, calibrated)
    ]
    print_text(_table(*qualities) + note)
    return 0
