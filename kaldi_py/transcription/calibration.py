"""Maps lattice posteriors to the chance that a word is right, by logistic regression."""

from __future__ import annotations

import json
import math
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.inputs import open_file
from kaldi_py.table.outputs import write_file
from kaldi_py.table.text import read_text
from kaldi_py.transcription.decoding import Weights
from kaldi_py.transcription.words import CONFIDENCE_DIGITS

if TYPE_CHECKING:
    from collections.abc import Sequence

    from kaldi_py.transcription.words import Utterance, Word

_FORMAT = "kaldi_py confidence calibration"
# Saved files mean these features exactly, so changing one needs a new version.
_VERSION = 1
_FEATURES = ("bias", "log_odds", "posterior", "neighbours")
_SUREST = 1 - 1e-6

_LEAST_CONFIDENCE = 10.0**-CONFIDENCE_DIGITS
_FEWEST_EXAMPLES = 20
_RIDGE = 1.0
_MOST_STEPS = 100


def _log_odds(posterior: float) -> float:
    posterior = min(max(posterior, 1 - _SUREST), _SUREST)
    return math.log(posterior / (1 - posterior))


def _features(words: Sequence[Word]) -> list[tuple[float, ...]]:
    """Errors come in runs, so the neighbours count too. An end word is its own neighbour."""
    own = [word.posterior for word in words]
    return [
        (1.0, _log_odds(posterior), posterior, (before + after) / 2)
        for before, posterior, after in zip(
            own[:1] + own[:-1], own, own[1:] + own[-1:], strict=True
        )
    ]


class Calibration(NamedTuple):
    """It holds for posteriors computed under `weights`."""

    weights: Weights
    coefficients: tuple[float, ...]

    def _confidence(self, features: tuple[float, ...]) -> float:
        score = sum(c * feature for c, feature in zip(self.coefficients, features, strict=True))
        chance = round((1 + math.tanh(score / 2)) / 2, CONFIDENCE_DIGITS)
        return min(max(chance, _LEAST_CONFIDENCE), 1 - _LEAST_CONFIDENCE)

    def apply(self, utterance: Utterance) -> Utterance:
        pairs = zip(utterance.words, _features(utterance.words), strict=True)
        words = (word._replace(confidence=self._confidence(row)) for word, row in pairs)
        return utterance._replace(words=tuple(words))

    def save(self, path: str) -> None:
        content = {"format": _FORMAT, "version": _VERSION, **self.weights._asdict()}
        content["coefficients"] = dict(zip(_FEATURES, self.coefficients, strict=True))
        write_file(path, json.dumps(content, indent=2) + "\n")


def load_calibration(path: str) -> Calibration:
    text = read_text(open_file(path))
    try:
        content = json.loads(text)
        if content["format"] != _FORMAT:
            raise ValueError
        if content["version"] != _VERSION:
            raise KaldiPyError(
                f"it is a calibration of version {printable(str(content['version']), 20)}, "
                f"and this kaldi_py reads version {_VERSION}"
            )
        coefficients = tuple(float(content["coefficients"][name]) for name in _FEATURES)
        if not all(abs(coefficient) < 1e6 for coefficient in coefficients):
            raise ValueError
        weights = Weights(*(float(content[name]) for name in Weights._fields))
        return Calibration(weights.checked(), coefficients)
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise KaldiPyError(f"{path}: this is not a file that kaldi-py calibrate wrote") from None
    except KaldiPyError as error:
        raise error.within(path) from None


def fit_calibration(
    utterances: Sequence[Utterance], verdicts: Sequence[bool | None], weights: Weights
) -> Calibration:
    """`verdicts` says for each word in turn whether it is right, or None to leave it out."""
    import numpy as np

    right, wrong = verdicts.count(True), verdicts.count(False)
    if min(right, wrong) < _FEWEST_EXAMPLES:
        raise KaldiPyError(
            f"a calibration needs at least {_FEWEST_EXAMPLES} right and {_FEWEST_EXAMPLES} wrong "
            f"words, and this decode has {right} and {wrong}"
        )
    rows = np.array([row for utterance in utterances for row in _features(utterance.words)])
    rows = rows[[verdict is not None for verdict in verdicts]]
    targets = np.array([verdict for verdict in verdicts if verdict is not None], dtype=float)
    coefficients = np.zeros(len(_FEATURES))
    # Newton's method. The ridge keeps it finite when a feature is constant or separates the words.
    for _ in range(_MOST_STEPS):
        chances = (1 + np.tanh(rows @ coefficients / 2)) / 2
        slope = rows.T @ (chances - targets) + _RIDGE * coefficients
        curvature = (rows.T * chances * (1 - chances)) @ rows + _RIDGE * np.eye(len(_FEATURES))
        step = np.linalg.solve(curvature, slope)
        coefficients -= step
        if np.abs(step).max() < 1e-9:
            return Calibration(weights, tuple(round(value, 6) for value in coefficients.tolist()))
    raise KaldiPyError("the calibration did not converge on these words")
