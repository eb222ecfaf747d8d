"""How well confidences tell right words from wrong ones."""

from __future__ import annotations

import math
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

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


def _normalised_cross_entropy(judged: list[tuple[float, bool]], wrong: int) -> float | None:
    """NIST's NCE: 1 is perfect, and 0 no better than giving every word the mean accuracy."""
    if wrong in (0, len(judged)):
        return None
    baseline = sum(n * math.log(n / len(judged)) for n in (wrong, len(judged) - wrong))
    chances = (confidence if right else 1 - confidence for confidence, right in judged)
    return 1 - sum(math.log(max(chance, _LEAST_CHANCE)) for chance in chances) / baseline


def _bins(ranked: list[tuple[float, bool]]) -> list[Bin]:
    bins = []
    for _, members in groupby(ranked, key=lambda word: min(int(word[0] * _BINS), _BINS - 1)):
        confidences, rights = zip(*members, strict=True)
        bins.append(Bin(len(rights), sum(confidences) / len(rights), sum(rights) / len(rights)))
    return bins


def _wrong_among_least_confident(ranked: list[tuple[float, bool]], count: int) -> float:
    """Words that tie with the last one reviewed count by their mean, so order cannot flatter."""
    limit = ranked[count - 1][0]
    below = [not right for confidence, right in ranked if confidence < limit]
    tied = [not right for confidence, right in ranked if confidence == limit]
    return sum(below) + (count - len(below)) * sum(tied) / len(tied)


def measure_quality(confidences: Iterable[float], verdicts: Sequence[bool | None]) -> Quality:
    """A verdict says whether the word is right, or is None to leave it out."""
    pairs = zip(confidences, verdicts, strict=True)
    judged = sorted((confidence, right) for confidence, right in pairs if right is not None)
    wrong = verdicts.count(False)
    caught: dict[int, float | None] = dict.fromkeys(REVIEW_PERCENTS)
    for percent in REVIEW_PERCENTS if wrong else ():
        count = math.ceil(len(judged) * percent / 100)
        caught[percent] = _wrong_among_least_confident(judged, count) / wrong
    entropy = _normalised_cross_entropy(judged, wrong)
    bins = _bins(judged)
    gaps = sum(each.words * abs(each.confidence - each.accuracy) for each in bins)
    return Quality(len(judged), wrong, entropy, gaps / len(judged) if bins else None, caught, bins)
