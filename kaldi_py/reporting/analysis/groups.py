"""Error rates of groups of utterances, each with its uncertainty."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kaldi_py.metrics.counts import percent
from kaldi_py.reporting.analysis.factors import SPEAKER
from kaldi_py.reporting.analysis.significance import rate_interval
from kaldi_py.reporting.analysis.utterances import Utterance

_RANGES = 5
_MOST_LEVELS = 8
_NO_VALUE = ("", "-", "?", "na", "n/a", "nan", "none", "null", "unknown")


@dataclass(frozen=True)
class Group:
    """`label` is None for the utterances that have no value. `interval` is at 95%."""

    label: str | None
    utterances: int
    words: int
    substitutions: int
    deletions: int
    insertions: int
    errors: int
    percent: float
    interval: tuple[float, float]
    dispersion: float


@dataclass(frozen=True)
class Breakdown:
    """Numeric groups are in rising order, and others the worst first."""

    name: str
    numeric: bool
    groups: list[Group]
    # For each utterance of the report, its place in `groups`.
    group_of: list[int]


def _numbers(values: Mapping[str, str]) -> dict[str, float] | None:
    try:
        numbers = {k: float(value) for k, value in values.items() if value.lower() not in _NO_VALUE}
    except ValueError:
        return None
    return {key: number for key, number in numbers.items() if not math.isnan(number)} or None


def _ranges(numbers: Mapping[str, float]) -> dict[str, list[str]]:
    """A group for each value if they are few, and else ranges with about as many keys each."""
    ordered = sorted(numbers.values())
    starts = sorted(set(ordered))
    if len(starts) > _MOST_LEVELS:
        starts = sorted({ordered[len(ordered) * part // _RANGES] for part in range(_RANGES)})
        # Where nearly all values are the lowest, the others still get a range.
        starts += [ordered[bisect_right(ordered, starts[0])]] if len(starts) == 1 else []
    members: list[list[str]] = [[] for _ in starts]
    for key, number in numbers.items():
        members[bisect_right(starts, number) - 1].append(key)
    values = ([numbers[key] for key in keys] for keys in members)
    ends = [sorted({min(group), max(group)}) for group in values]
    return dict(zip(_range_labels(ends), members, strict=True))


def _range_labels(ranges: list[list[float]]) -> list[str]:
    """Rounded to two decimals, unless that makes two ranges look alike."""
    short = [" – ".join(f"{round(end, 2):.12g}" for end in ends) for ends in ranges]
    return short if len(set(short)) == len(short) else [" – ".join(map(repr, e)) for e in ranges]


def _misfit(members: Sequence[Utterance]) -> float:
    """Pearson's chi-square of the utterances' errors about the rate of their group."""
    errors, words = sum(u.errors for u in members), sum(max(u.words, 1) for u in members)
    expected = [errors * max(u.words, 1) / words for u in members]
    pairs = zip(members, expected, strict=True)
    return sum((u.errors - mean) ** 2 / mean for u, mean in pairs) if errors else 0.0


def _group(label: str | None, members: Sequence[Utterance], dispersion: float) -> Group:
    rows = ((u.words, u.substitutions, u.deletions, u.insertions) for u in members)
    words, substitutions, deletions, insertions = map(sum, zip(*rows, strict=True))
    errors = substitutions + deletions + insertions
    counts = len(members), words, substitutions, deletions, insertions, errors
    interval = rate_interval(errors, words, dispersion)
    return Group(label, *counts, percent(errors, words), interval, dispersion)


def breakdown(name: str, values: Mapping[str, str], utterances: Sequence[Utterance]) -> Breakdown:
    by_key = {utterance.key: utterance for utterance in utterances}
    known = {key: values[key] for key in by_key if values.get(key)}
    numbers = None if name == SPEAKER else _numbers(known)
    keys: dict[str | None, list[str]] = {}
    if numbers:
        keys.update(_ranges(numbers).items())
    else:
        for key, value in known.items():
            keys.setdefault(value, []).append(key)
    if rest := [key for key in by_key if key not in (numbers or known)]:
        keys[None] = rest
    groups = _measured({label: [by_key[key] for key in keys[label]] for label in keys})
    if not numbers:
        groups.sort(key=lambda g: (g.label is None, -g.errors / max(g.words, 1), g.label))
    place_of = {key: place for place, group in enumerate(groups) for key in keys[group.label]}
    return Breakdown(name, bool(numbers), groups, [place_of[key] for key in by_key])


def _measured(members: Mapping[str | None, Sequence[Utterance]]) -> list[Group]:
    """A group too small to show how its errors bunch is taken to be like the others."""
    misfit = {label: _misfit(group) for label, group in members.items()}
    freedom = {label: len(group) - 1 for label, group in members.items()}
    usual = max(1.0, sum(misfit.values()) / max(sum(freedom.values()), 1))
    return [
        _group(label, group, max(usual, misfit[label] / max(freedom[label], 1)))
        for label, group in members.items()
    ]
