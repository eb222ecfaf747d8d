"""A transcribed word, as programs see it."""

from __future__ import annotations

from typing import NamedTuple


class Competitor(NamedTuple):
    """Another word in the same slot of the confusion network. Empty `text` means no word."""

    text: str
    posterior: float


class Word(NamedTuple):
    """A word with its times in seconds. What is unknown or was not asked for is None.

    `posterior` is the word's share of its slot, and `confidence` is the same until calibrated. That
    has four decimals, so that every format and every figure sees the same number.
    """

    text: str
    start: float | None = None
    end: float | None = None
    confidence: float | None = None
    posterior: float | None = None
    competitors: tuple[Competitor, ...] = ()

    @property
    def span(self) -> tuple[float, float]:
        if self.start is None or self.end is None:
            raise ValueError("the word has no times")
        return self.start, self.end

    def is_below(self, confidence: float) -> bool:
        return self.confidence is not None and self.confidence < confidence
