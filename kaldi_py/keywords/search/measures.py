"""Precision and recall by threshold, and NIST's term-weighted values."""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from kaldi_py.keywords.detection import Detection
from kaldi_py.keywords.search.hits import Hits
from kaldi_py.keywords.search.references import TextTruth, TimedTruth

THRESHOLDS = (0.9, 0.7, 0.5, 0.3, 0.1, 0.01)
# NIST's weight on the rate of false alarms, at one trial a second.
BETA = 999.9


class TermWeightedValues(NamedTuple):
    """Means over the `keywords` that occur in the `seconds` of speech.

    `atwv` is at each keyword's own threshold. A posterior is raised to the power that puts that
    threshold at 0.5, and `mtwv` is at the best common threshold on these scores, `mtwv_threshold`.
    """

    atwv: float
    mtwv: float
    mtwv_threshold: float
    keywords: int
    seconds: float


class Evaluation(NamedTuple):
    """The hits against the references of `utterances` utterances.

    `by_threshold` counts the hits with at least each posterior. `values` needs reference times.
    """

    utterances: int
    best_path: Detection
    by_threshold: dict[float, Detection]
    values: TermWeightedValues | None


def keyword_threshold(expected: float, seconds: float) -> float:
    """The posterior above which a hit is expected to add value (Miller and others, 2007).

    `expected` is the sum of the keyword's posteriors, which stands in for its true count.
    """
    return expected / (seconds / BETA + expected * (BETA - 1) / BETA)


class Tally:
    """Collects judged utterances. Without `timed`, it keeps no hit below the lowest threshold."""

    def __init__(self, timed: bool) -> None:
        self._timed = timed
        self.utterances, self._seconds = 0, 0.0
        self._said: Counter[int] = Counter()
        self._keywords, self._posteriors = array("i"), array("d")
        self._right: list[tuple[int, float]] = []
        self._best_found = self._best_right = 0

    def add(self, truth: TextTruth | TimedTruth, hits: Hits, best: Hits, seconds: float) -> None:
        self.utterances += 1
        self._seconds += seconds
        self._said.update(truth.counts)
        keywords, posteriors = hits.columns(0 if self._timed else THRESHOLDS[-1])
        self._keywords += keywords
        self._posteriors += posteriors
        self._right += truth.right_hits(hits)
        self._best_found += len(best.columns(0)[0])
        self._best_right += len(truth.right_hits(best))

    def _values(self) -> TermWeightedValues | None:
        said, seconds = self._said, self._seconds
        if not self._timed or not said or seconds <= max(said.values()):
            return None
        hits = [hit for hit in zip(self._keywords, self._posteriors, strict=True) if hit[0] in said]
        expected = dict.fromkeys(said, 0.0)
        for keyword, posterior in hits:
            expected[keyword] += posterior
        power = {}
        for keyword, count in expected.items():
            threshold = min(max(keyword_threshold(count, seconds), 1e-300), 1 - 1e-9)
            power[keyword] = math.log(0.5) / math.log(threshold)
        alarm = {keyword: BETA / (seconds - count) for keyword, count in said.items()}
        # Every hit is charged as a false alarm, and a right one gets that back with its gain.
        changes = [(p ** power[keyword], -alarm[keyword]) for keyword, p in hits]
        changes += [(p ** power[k], alarm[k] + 1 / said[k]) for k, p in self._right]
        changes.sort(reverse=True)
        value = actual = best = 0.0
        best_threshold = 1.0
        for score, tied in groupby(changes, key=lambda change: change[0]):
            value += sum([change for _, change in tied]) / len(said)
            actual = value if score >= 0.5 else actual
            if value > best:
                best, best_threshold = value, score
        return TermWeightedValues(actual, best, best_threshold, len(said), seconds)

    def evaluation(self) -> Evaluation:
        said = sum(self._said.values())
        found, right = sorted(self._posteriors), sorted(posterior for _, posterior in self._right)
        by_threshold = {
            threshold: Detection(
                said, *(len(each) - bisect_left(each, threshold) for each in (found, right))
            )
            for threshold in THRESHOLDS
        }
        best_path = Detection(said, self._best_found, self._best_right)
        return Evaluation(self.utterances, best_path, by_threshold, self._values())
