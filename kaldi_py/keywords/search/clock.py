"""Tells where in which recording a searched utterance's frames lie."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.decode_dir import DecodeDir
from kaldi_py.recipe.timing import Timing, UnknownTimes, find_frame_shift, timing_of
from kaldi_py.transcription.recordings import Recordings

if TYPE_CHECKING:
    from kaldi_py.keywords.search.finder import Searched

# So many lengths are checked before any hit is written, and the rest at the end.
_CHECKED_FIRST = 30


class Place(NamedTuple):
    """All in seconds of the recording. `end` is infinite if the utterance runs to the end.

    Where windows overlap, this one answers only for the hits whose middle lies in its `share`.
    """

    recording: str
    start: float
    end: float
    share: tuple[float, float] | None = None


class Clock:
    """`unknown` says why no frames can be placed, if so."""

    def __init__(self, decode: DecodeDir, frame_shift: float | None) -> None:
        self.timing: Timing | None = None
        self.frame_shift, self.unknown = 0.0, ""
        try:
            # Kaldi's scripts leave this file beside lattices whose arcs are words already.
            if os.path.exists(f"{decode.path}/word_aligned"):
                self.frame_shift = find_frame_shift(decode, frame_shift)
            else:
                self.timing = timing_of(decode, frame_shift)
                self.frame_shift = self.timing.frame_shift
        except UnknownTimes as error:
            self.unknown = str(error)
        data = decode.given_data
        self._recordings = Recordings(data) if data else None
        self._is_segmented = bool(data and data.file("segments"))
        self._shares: dict[str, tuple[float, float]] = {}
        self.unclear: list[str] = []
        if self._recordings:
            self._shares = self._recordings.overlaps.shares()
            self.unclear = self._recordings.overlaps.unclear

    def _place(self, key: str) -> Place:
        if not (self._recordings and self._is_segmented):
            return Place(key, 0.0, math.inf)
        if (segment := self._recordings.segments.get(key)) is None:
            raise KaldiPyError("it has a lattice but no segment").within(self._recordings.path, key)
        end = segment.start + (segment.seconds or math.inf)
        return Place(segment.recording, segment.start, end, self._shares.get(key))

    def _check(self, seconds: list[tuple[str, float]]) -> None:
        if self._recordings:
            self._recordings.check_lengths(seconds, self.frame_shift)

    def placed(
        self, utterances: Iterable[Searched], progress: Callable[[], object]
    ) -> Iterator[tuple[Searched, Place]]:
        """Data whose lengths are not the lattices' is refused."""
        seconds, waiting = [], []
        for utterance in utterances:
            progress()
            seconds.append((utterance.key, utterance.frames * self.frame_shift))
            waiting.append((utterance, self._place(utterance.key)))
            if len(seconds) == _CHECKED_FIRST:
                self._check(seconds)
            if len(seconds) >= _CHECKED_FIRST or not self._recordings:
                yield from waiting
                waiting.clear()
        self._check(seconds)
        yield from waiting
