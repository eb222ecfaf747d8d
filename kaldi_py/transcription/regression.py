"""The loops over every word that fit, apply and judge a calibration."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.transcription.utterance import (
    NUM_FEATURES,
    TranscribedUtterance,
    ten_thousandths,
)
from cython.cimports.libc.math import exp
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _chance(weights: cython.p_double, row: cython.p_double) -> cython.double:
    score: cython.double = 0
    for feature in range(NUM_FEATURES):
        score += weights[feature] * row[feature]
    return 1 / (1 + exp(-score))


def calibrate_words(
    utterances: Iterable[TranscribedUtterance], coefficients: Sequence[float]
) -> None:
    """Set each confidence by logistic regression on the word's features. None becomes 0 or 1."""
    weights = cython.declare(cython.double[4], coefficients)
    row = cython.declare(cython.double[4])
    utterance: TranscribedUtterance
    for utterance in utterances:
        for index in range(utterance.packed.size()):
            utterance.features(index, row)
            chance = ten_thousandths(_chance(weights, row))
            utterance.packed[index].confidence = min(max(chance, 1), 9_999)


def regression_terms(
    utterances: Iterable[TranscribedUtterance],
    marks: bytes,
    right: cython.char,
    wrong: cython.char,
    coefficients: Sequence[float],
) -> list[list[float]]:
    """Return the curvature of the regression's loss, with its slope as one more column.

    `marks` has a byte for each word in turn. Only the `right` and the `wrong` ones count.
    """
    weights = cython.declare(cython.double[4], coefficients)
    row = cython.declare(cython.double[4])
    terms = vector[cython.double](NUM_FEATURES * (NUM_FEATURES + 1))
    place: cython.Py_ssize_t = 0
    letters: cython.p_const_char = marks
    utterance: TranscribedUtterance
    for utterance in utterances:
        count: cython.Py_ssize_t = utterance.packed.size()
        for index in range(min(count, len(marks) - place)):
            mark = letters[place]
            place += 1
            if mark != right and mark != wrong:
                continue
            utterance.features(index, row)
            chance = _chance(weights, row)
            for one in range(NUM_FEATURES):
                sums = terms.data() + one * (NUM_FEATURES + 1)
                for other in range(NUM_FEATURES):
                    sums[other] += chance * (1 - chance) * row[one] * row[other]
                sums[NUM_FEATURES] += (chance - (mark == right)) * row[one]
    flat, width = list(terms), NUM_FEATURES + 1
    return [flat[first : first + width] for first in range(0, len(flat), width)]


def count_confidences(
    utterances: Iterable[TranscribedUtterance], marks: bytes, wanted: cython.char
) -> dict[float, int]:
    """Count the words at each confidence, of those whose byte in `marks` is the `wanted` one."""
    counts = vector[cython.int]()
    counts.resize(10_001)
    place: cython.size_t = 0
    letters: vector[cython.char] = marks
    utterance: TranscribedUtterance
    for utterance in utterances:
        for word in utterance.packed:
            if letters.at(place) == wanted:
                counts[min(max(word.confidence, 0), 10_000)] += 1
            place += 1
    return {units / 1e4: counts[units] for units in range(10_001) if counts[units]}
