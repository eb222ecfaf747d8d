"""What a transcript is made of. All of it is plain data."""

from __future__ import annotations

from typing import NamedTuple

# Confidences are rounded once, so that every format and every figure sees the same numbers.
CONFIDENCE_DIGITS = 4


class Rival(NamedTuple):
    """Another reading of a word. Empty `text` means that nothing was said there."""

    text: str
    posterior: float


class Word(NamedTuple):
    """Times are in seconds, or None if unknown. `confidence` is `posterior` until calibrated."""

    text: str
    start: float | None
    end: float | None
    confidence: float
    posterior: float
    rivals: tuple[Rival, ...]

    @property
    def span(self) -> tuple[float, float]:
        if self.start is None or self.end is None:
            raise ValueError("the word has no times")
        return self.start, self.end


class Utterance(NamedTuple):
    """Word times count from the start of `recording`. `untimed` says why there are none."""

    key: str
    words: tuple[Word, ...]
    recording: str
    seconds: float | None = None
    untimed: str = ""
    has_path: bool = True
