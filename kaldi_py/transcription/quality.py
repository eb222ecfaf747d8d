"""How well confidences tell right words from wrong ones."""

from __future__ import annotations

import math
from collections import Counter
from itertools import compress, groupby
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

REVIEW_PERCENTS = (5, 10, 20)
_BINS = 10
# sclite's floor, without which one wrong word of confidence 1 would cost infinitely much.
_LEAST_CHANCE = 1e-7


class Bin(NamedTuple):
    """The words of one tenth of the range of confidences: their number and their means."""

    words: int
    confidence: float
    accuracy: float


class Quality(NamedTuple):
    """`caught` maps a percentage of words reviewed to the share of wrong words among them.

    A figure is None where it has no meaning, as when no word is wrong.
    """

    words: int
    wrong: int
    normalised_cross_entropy: float | None
    calibration_error: float | None
    caught: dict[int, float | None]
    bins: list[Bin]


class _Level(NamedTuple):
    """The words that have one confidence."""

    confidence: float
    words: int
    wrong: int


def _normalised_cross_entropy(levels: list[_Level], words: int, wrong: int) -> float | None:
    """NIST's NCE: 1 is perfect, and 0 no better than giving every word the mean accuracy."""
    if wrong in (0, words):
        return None
    baseline = sum(n * math.log(n / words) for n in (wrong, words - wrong))
    entropy = sum(
        (level.words - level.wrong) * math.log(max(level.confidence, _LEAST_CHANCE))
        + level.wrong * math.log(max(1 - level.confidence, _LEAST_CHANCE))
        for level in levels
    )
    return 1 - entropy / baseline


def _bins(levels: list[_Level]) -> list[Bin]:
    bins = []
    for _, group in groupby(levels, lambda level: min(int(level.confidence * _BINS), _BINS - 1)):
        members = list(group)
        words = sum(level.words for level in members)
        confidence = sum(level.confidence * level.words for level in members) / words
        bins.append(Bin(words, confidence, 1 - sum(level.wrong for level in members) / words))
    return bins


def _wrong_among_least_confident(levels: list[_Level], count: int) -> float:
    """Words that tie with the last one reviewed count by their mean, so order cannot flatter."""
    found = 0.0
    for level in levels:
        found += level.wrong * min(count / level.words, 1)
        if (count := count - level.words) <= 0:
            break
    return found


def quality_of_counts(right: Mapping[float, int], wrong: Mapping[float, int]) -> Quality:
    """Measure from the numbers of right and of wrong words at each confidence."""
    levels = [
        _Level(confidence, right.get(confidence, 0) + errors, errors)
        for confidence in sorted({*right, *wrong})
        for errors in [wrong.get(confidence, 0)]
    ]
    errors = sum(wrong.values())
    words = sum(right.values()) + errors
    caught: dict[int, float | None] = dict.fromkeys(REVIEW_PERCENTS)
    for percent in REVIEW_PERCENTS if errors else ():
        count = math.ceil(words * percent / 100)
        caught[percent] = _wrong_among_least_confident(levels, count) / errors
    entropy = _normalised_cross_entropy(levels, words, errors)
    bins = _bins(levels)
    gaps = sum(each.words * abs(each.confidence - each.accuracy) for each in bins)
    return Quality(words, errors, entropy, gaps / words if bins else None, caught, bins)


def measure_quality(confidences: Iterable[float], correct: Sequence[bool]) -> Quality:
    """`correct` says for each confidence whether its word is right."""
    confidences = list(confidences)
    right = Counter(compress(confidences, correct))
    return quality_of_counts(right, Counter(confidences) - right)
