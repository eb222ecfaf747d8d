"""Where a data directory puts each utterance, and whether the lattices agree with it."""

from __future__ import annotations

import math
import os
from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.table.text import read_rows

if TYPE_CHECKING:
    from collections.abc import Iterator

    from kaldi_py.transcription.words import Utterance, Word

# Features are shorter than their audio by about the overlap of a window.
_WINDOW_LOSS = 0.02
_LENGTH_TOLERANCE = 0.1
_MOST_OVERRUN = 0.5


class Segment(NamedTuple):
    recording: str
    start: float
    seconds: float | None


def _rows(path: str, widths: tuple[int, ...]) -> Iterator[tuple[str, list[str]]]:
    """Each line's place, for messages, and its fields. No key may occur twice."""
    keys = set()
    for number, fields in read_rows(path):
        place = f"{path}: line {number}"
        if len(fields) not in widths:
            raise KaldiPyError(f"{place}: expected {widths[0]} fields, found {len(fields)}")
        if fields[0] in keys:
            raise KaldiPyError(f"{place}: '{printable(fields[0])}' is listed twice")
        keys.add(fields[0])
        yield place, fields


def _seconds(text: str, place: str) -> float:
    try:
        if 0 <= float(text) < 1e9:
            return float(text)
    except ValueError:
        pass
    raise KaldiPyError(f"{place}: '{printable(text)}' is not a time in seconds")


def read_segments(path: str) -> dict[str, Segment]:
    segments = {}
    for place, (key, recording, first, last, *_) in _rows(path, (4, 5)):
        start = _seconds(first, place)
        to_the_end = last.partition(".")[0] == "-1"
        seconds = None if to_the_end else _seconds(last, place) - start
        if seconds is not None and seconds <= 0:
            raise KaldiPyError(f"{place}: the segment does not end after its start")
        segments[key] = Segment(recording, start, seconds)
    return segments


def _moved(word: Word, offset: float) -> Word:
    if word.start is None or word.end is None:
        return word
    return word._replace(start=round(word.start + offset, 3), end=round(word.end + offset, 3))


class Recordings:
    """Without `segments`, each utterance is a recording of its own."""

    def __init__(self, data: str) -> None:
        if not os.path.isdir(data):
            raise KaldiPyError(f"{data}: no such directory")
        self._data = data
        self.path = f"{data}/segments"
        self._segmented = os.path.exists(self.path)
        self.segments: dict[str, Segment] = {}
        if self._segmented:
            self.segments = read_segments(self.path)
        elif os.path.exists(path := f"{data}/utt2dur"):
            self.path = path
            for place, (key, seconds) in _rows(path, (2,)):
                self.segments[key] = Segment(key, 0, _seconds(seconds, place))

    def channels(self) -> dict[str, tuple[str, str]]:
        """The file and channel under which NIST's tools know each recording, where given."""
        path = f"{self._data}/reco2file_and_channel"
        rows = _rows(path, (3,)) if os.path.exists(path) else ()
        return {recording: (file, channel) for _, (recording, file, channel) in rows}

    def place(self, utterance: Utterance) -> Utterance:
        """The utterance with its recording's name and times."""
        if not self._segmented:
            return utterance
        if utterance.key not in self.segments:
            raise KaldiPyError("it is not listed").within(self.path, utterance.key)
        segment = self.segments[utterance.key]
        words = tuple(_moved(word, segment.start) for word in utterance.words)
        return utterance._replace(words=words, recording=segment.recording)

    def check_lengths(self, utterances: list[Utterance], frame_shift: float) -> None:
        """A wrong frame shift, or the data of another decode, shows as lengths that differ."""
        lengths = [
            (utterance.key, utterance.seconds + _WINDOW_LOSS, segment.seconds)
            for utterance in utterances
            if utterance.seconds and (segment := self.segments.get(utterance.key))
            if segment.seconds
        ]
        ratios = sorted(listed / decoded for _, decoded, listed in lengths)
        typical = ratios[len(ratios) // 2] if ratios else 1
        if not math.isclose(typical, 1, rel_tol=_LENGTH_TOLERANCE):
            raise KaldiPyError(
                f"{self.path}: the utterances are {typical:.1f} times as long as their lattices "
                f"at a frame shift of {frame_shift:g} s, so the times would be false. If this is "
                f"the decode's data, give --frame-shift {frame_shift * typical:.3f}"
            )
        for key, decoded, listed in lengths:
            if decoded > listed + _MOST_OVERRUN:
                cause = f"it lasts {listed:.2f} s, but its lattice {decoded:.2f} s"
                raise KaldiPyError(cause).within(self.path, key)
