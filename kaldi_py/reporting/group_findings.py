"""Findings about speakers, and about any other way to group the utterances."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import quantiles

from kaldi_py.metrics.counts import percent
from kaldi_py.reporting.analysis.factors import DURATION, FRAMES, LENGTH, SPEAKER
from kaldi_py.reporting.analysis.groups import Breakdown, Group
from kaldi_py.reporting.analysis.significance import LEVEL, rate_interval
from kaldi_py.reporting.diagnosis import Finding, Report

_LEAST_RATIO = 1.5
_FEWEST_FOR_QUARTILES = 5
_MOST_OUTLIERS = 20
# With less, a group is one short utterance, and those are listed elsewhere.
_FEWEST_WORDS = 30
_LOOK_AT = ("audio", "transcripts", "acoustic_model")

# Gives the keys of some groups' utterances.
_KeysOf = Callable[[Sequence[Group]], list[str]]


def group_findings(report: Report) -> Iterator[Finding]:
    timed = any(breakdown.name in (DURATION, FRAMES) for breakdown in report.breakdowns)
    for breakdown in report.breakdowns:
        known = (group for group in breakdown.groups if group.label is not None)
        groups = sorted((g for g in known if g.words >= _FEWEST_WORDS), key=lambda g: -g.percent)
        if len(groups) < 2 or (timed and breakdown.name == LENGTH):
            continue
        keys_of = partial(_members, report, breakdown)
        if breakdown.numeric:
            yield from _trend(breakdown.name, groups, keys_of)
        else:
            yield from _outliers(breakdown.name, groups, keys_of)
        if breakdown.name == SPEAKER:
            yield from _spread(groups, keys_of)


def _members(report: Report, breakdown: Breakdown, groups: Sequence[Group]) -> list[str]:
    labels = {group.label for group in groups}
    places = zip(report.utterances, breakdown.group_of, strict=True)
    return [utterance.key for utterance, place in places if breakdown.groups[place].label in labels]


def _bounds(group: Group, level: float) -> tuple[float, float]:
    return rate_interval(group.errors, group.words, group.dispersion, level)


def _clearly_worse(one: Group, other: Group, ratio: float) -> bool:
    return (
        one.percent >= ratio * other.percent and _bounds(one, LEVEL)[0] > _bounds(other, LEVEL)[1]
    )


def _excess(groups: Sequence[Group], usual_rate: float) -> int:
    return round(sum(group.errors - group.words * usual_rate / 100 for group in groups))


def _pooled(groups: Sequence[Group]) -> tuple[int, int]:
    return sum(group.errors for group in groups), sum(group.words for group in groups)


def _stands_out(group: Group, better: Sequence[Group], tries: int) -> bool:
    rest = _pooled(better)
    return (
        group.percent >= _LEAST_RATIO * percent(*rest)
        and group.interval[0] > better[0].percent
        and _bounds(group, LEVEL / tries)[0] > rate_interval(*rest, group.dispersion)[1]
    )


def _outliers(factor: str, worst_first: Sequence[Group], keys_of: _KeysOf) -> Iterator[Finding]:
    """Speakers always differ, so it is not enough to be worse than average.

    An outlier is past Tukey's fence, and its whole interval lies above every other group's rate.
    """
    fence, size = 0.0, len(worst_first)
    if size >= _FEWEST_FOR_QUARTILES:
        lower, _, upper = quantiles(group.percent for group in worst_first[1:])
        fence = upper + 1.5 * (upper - lower)
    for count in range(min(size // 2, _MOST_OUTLIERS), 0, -1):
        found, better = worst_first[:count], worst_first[count:]
        # Several close together may be just the tail, so they must clear the fence for certain.
        lowest = min(group.interval[0] for group in found) if count > 1 else found[0].percent
        if lowest > fence and all(_stands_out(group, better, size) for group in found):
            usual = percent(*_pooled(better))
            rates = {group.label: group.percent for group in found}
            evidence = {"factor": factor, "groups": rates, "others": usual}
            kind = "bad_speakers" if factor == SPEAKER else "bad_groups"
            yield Finding(kind, _LOOK_AT, _excess(found, usual), evidence, keys_of(found))
            return


def _spread(worst_first: Sequence[Group], keys_of: _KeysOf) -> Iterator[Finding]:
    quarter = len(worst_first) // 4
    if quarter >= 2 and _clearly_worse(worst_first[quarter - 1], worst_first[-quarter], 2):
        evidence = {"high": worst_first[quarter - 1].percent, "low": worst_first[-quarter].percent}
        excess = _excess(worst_first[:quarter], percent(*_pooled(worst_first[quarter:])))
        yield Finding(
            "speaker_spread", ("acoustic_model",), excess, evidence, keys_of(worst_first[:quarter])
        )


def _trend(factor: str, worst_first: Sequence[Group], keys_of: _KeysOf) -> Iterator[Finding]:
    worst, best = worst_first[0], worst_first[-1]
    if _clearly_worse(worst, best, _LEAST_RATIO):
        evidence = {"factor": factor, "worst": worst.label, "best": best.label}
        rates = {"worst_percent": worst.percent, "best_percent": best.percent}
        by_size = factor in (DURATION, FRAMES, LENGTH)
        look_at = ("segmentation", "language_model") if by_size else ("audio", "acoustic_model")
        excess = _excess([worst], percent(*_pooled(worst_first[1:])))
        yield Finding("trend", look_at, excess, evidence | rates, keys_of([worst]))
