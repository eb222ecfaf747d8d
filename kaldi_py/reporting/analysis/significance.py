"""The tests that a finding must pass before it is shown."""

from __future__ import annotations

import math
from collections.abc import Sequence
from statistics import NormalDist

from kaldi_py.metrics.counts import percent

# A report tries many tests, so each is held to a stricter level than the usual 5%.
LEVEL = 0.01


def rate_interval(
    errors: int, words: int, dispersion: float, level: float = 0.05
) -> tuple[float, float]:
    """The score interval of a quasi-Poisson rate, in percent.

    Errors come in bunches, so their variance is `dispersion` times that of independent ones.
    """
    slack = NormalDist().inv_cdf(level / 2) ** 2 * dispersion / 2
    reach = math.sqrt(slack * (2 * errors + slack))
    return percent(max(errors + slack - reach, 0), words), percent(errors + slack + reach, words)


def excess_chance(hits: int, trials: int, usual: float) -> float:
    """Chernoff's upper bound on the chance of so many hits, if each has the `usual` chance."""
    if hits <= usual * trials:
        return 1.0
    misses = trials - hits
    surprise = hits * math.log(hits / (trials * usual))
    surprise += misses * math.log(misses / (trials * (1 - usual))) if misses else 0
    return math.exp(-surprise)


def smoothed_share(part: int, whole: int) -> float:
    """Never 0 or 1, which a finite sample cannot prove."""
    return (part + 1) / (max(whole, part) + 2)


def lean_chance(differences: Sequence[float]) -> float:
    """Hoeffding's upper bound on the chance of so large a sum, if each sign were a coin toss."""
    squares = sum(difference**2 for difference in differences)
    return min(1.0, 2 * math.exp(-(sum(differences) ** 2) / (2 * squares))) if squares else 1.0
