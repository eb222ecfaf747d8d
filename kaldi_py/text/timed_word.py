"""A word of a CTM. It is compiled, since scoring a grid makes millions of them."""

from __future__ import annotations

import cython


@cython.final
@cython.no_gc
@cython.cclass
class TimedWord:
    """A word with its times in seconds from the start of the recording."""

    def __init__(
        self, text: bytes, start: float, duration: float, confidence: float | None = None
    ) -> None:
        self.text, self.start, self.duration, self.confidence = text, start, duration, confidence

    @property
    def end(self) -> float:
        return self.start + self.duration

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return TimedWord, (self.text, self.start, self.duration, self.confidence)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TimedWord) and self.__reduce__() == other.__reduce__()

    def __repr__(self) -> str:
        return f"TimedWord{self.__reduce__()[1]!r}"


@cython.cfunc
def timed_word(
    text: bytes, start: cython.double, duration: cython.double, confidence: object
) -> TimedWord:
    """Make a word without the cost of a Python call."""
    word: TimedWord = TimedWord.__new__(TimedWord)
    word.text, word.start, word.duration = text, start, duration
    word.confidence = confidence  # type: ignore[assignment]
    return word
