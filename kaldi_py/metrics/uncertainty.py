"""How far a rate, or the difference of two, would move on another sample of the same kind."""

from __future__ import annotations

from collections.abc import Sequence

from kaldi_py.metrics.bootstrap import REPLICATIONS, resampled_sums
from kaldi_py.table.int_vector import IntVector

# Errors and reference words of each block that is resampled as a whole: an utterance or a speaker.
Blocks = Sequence[tuple[int, int]]


def resampled_rates(blocks: Blocks, replications: int = REPLICATIONS) -> list[float]:
    """In percent. Equally many blocks get the same draws, which pairs two systems."""
    errors, words = (IntVector(list(column)) for column in zip(*blocks, strict=True))
    sums = resampled_sums(errors, words, replications)
    return [100 * wrong / max(spoken, 1) for wrong, spoken in sums]


def central_95(values: list[float]) -> tuple[float, float]:
    ordered, tail = sorted(values), len(values) // 40
    return ordered[tail], ordered[-1 - tail]
