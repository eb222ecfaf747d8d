"""Maps lattice posteriors to the chance that a word is right, by logistic regression."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.recipe.outputs import OutputKind, check_output, write_output
from kaldi_py.recipe.tuning import Decoding, chosen_beam
from kaldi_py.table.inputs import open_file
from kaldi_py.table.text import read_text
from kaldi_py.transcription.correctness import RIGHT, WRONG
from kaldi_py.transcription.regression import calibrate_words, regression_terms

if TYPE_CHECKING:
    from collections.abc import Sequence

    from kaldi_py.transcription.utterance import TranscribedUtterance

_FORMAT = "kaldi_py confidence calibration"
_FILE = OutputKind("a calibration", rb".*" + _FORMAT.encode(), signed=True)
# Saved files mean `TranscribedUtterance.features` exactly, so changing one needs a new version.
_VERSION = 1
_FEATURES = ("bias", "log_odds", "posterior", "neighbours")

_FEWEST_EXAMPLES = 20
_RIDGE = 1.0
_MOST_STEPS = 100


class Calibration(NamedTuple):
    """It holds for posteriors at the weighting of `decoding`, which chose the fitted words."""

    decoding: Decoding
    coefficients: tuple[float, ...]

    def apply(self, utterances: Sequence[TranscribedUtterance]) -> None:
        """Replace the confidences of the utterances' words."""
        calibrate_words(utterances, self.coefficients)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file, which may replace only another calibration."""
        weighting, beam = self.decoding.weighting, self.decoding.mbr_beam
        content = {
            "format": _FORMAT,
            "version": _VERSION,
            "lm_weight": float(weighting.lm_weight),
            "penalty": float(weighting.penalty),
            **({} if beam is None else {"mbr_beam": str(beam)}),  # It may be inf.
            "coefficients": dict(zip(_FEATURES, self.coefficients, strict=True)),
        }
        check_replaceable(os.fspath(path))
        write_output(os.fspath(path), json.dumps(content, indent=2) + "\n", _FILE)


def check_replaceable(path: str) -> None:
    """Refuse to overwrite anything but a calibration that this release can read."""
    check_output(path, _FILE)
    if os.path.isfile(path) and os.path.getsize(path):
        load_calibration(path)


def load_calibration(path: str) -> Calibration:
    text = read_text(open_file(path))
    try:
        content = json.loads(text)
        if content["format"] != _FORMAT:
            raise ValueError
        if content["version"] != _VERSION:
            raise KaldiPyError(
                f"it is a calibration of version {printable(repr(content['version']), 20)}, "
                f"and this kaldi_py reads version {_VERSION}"
            )
        coefficients = tuple(float(content["coefficients"][name]) for name in _FEATURES)
        if not all(abs(coefficient) < 1e6 for coefficient in coefficients):
            raise ValueError
        lm_weight, penalty = float(content["lm_weight"]), float(content["penalty"])
        if not (1e-6 < lm_weight < 1e6 and abs(penalty) < 1e6):
            raise KaldiPyError(f"an LM weight of {lm_weight:g} and {penalty:g} a word is unusable")
        beam = (
            chosen_beam(True, float(content["mbr_beam"]), None) if "mbr_beam" in content else None
        )
        return Calibration(Decoding(Weighting(lm_weight, penalty), beam), coefficients)
    except ValueError, LookupError, TypeError, OverflowError, RecursionError:
        raise KaldiPyError(f"{path}: this is not a file that kaldi-py calibrate wrote") from None
    except KaldiPyError as error:
        raise error.within(path) from None


def _solved(rows: list[list[float]]) -> list[float]:
    """Solve a positive definite system. Importing numpy would take a quarter of a usual run."""
    for column in range(len(rows)):
        pivot = [value / rows[column][column] for value in rows[column]]
        rows = [[a - row[column] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[column] = pivot
    return [row[-1] for row in rows]


def fit_calibration(
    utterances: Sequence[TranscribedUtterance], marks: bytes, decoding: Decoding
) -> Calibration:
    """`marks` has a byte for each word in turn: `RIGHT`, `WRONG` or `LEFT_OUT`."""
    right, wrong = marks.count(RIGHT), marks.count(WRONG)
    if min(right, wrong) < _FEWEST_EXAMPLES:
        raise KaldiPyError(
            f"a calibration needs at least {_FEWEST_EXAMPLES} right and {_FEWEST_EXAMPLES} wrong "
            f"words, and this decode has {right} and {wrong}"
        )
    coefficients = [0.0] * len(_FEATURES)
    # Newton's method. The ridge keeps it finite when a feature is constant or separates the words.
    for _ in range(_MOST_STEPS):
        rows = regression_terms(utterances, marks, RIGHT, WRONG, coefficients)
        for feature, row in enumerate(rows):
            row[feature] += _RIDGE
            row[-1] += _RIDGE * coefficients[feature]
        steps = _solved(rows)
        coefficients = [value - step for value, step in zip(coefficients, steps, strict=True)]
        # Convergence is quadratic, so the next step would not show in six decimals.
        if max(map(abs, steps)) < 1e-5:
            return Calibration(decoding, tuple(round(value, 6) for value in coefficients))
    raise KaldiPyError("the calibration did not converge on these words")
