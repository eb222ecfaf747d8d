"""Where a data directory puts each utterance, and whether the lattices agree with it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError
from kaldi_py.recipe.data_dir import DataDir, Stretch

if TYPE_CHECKING:
    from kaldi_py.transcription.words import Utterance, Word

# Features are shorter than their audio by about the overlap of a window.
_WINDOW_LOSS = 0.02
_LENGTH_TOLERANCE = 0.1
_MOST_OVERRUN = 0.5


def _moved(word: Word, offset: float) -> Word:
    if word.start is None or word.end is None:
        return word
    return word._replace(start=round(word.start + offset, 3), end=round(word.end + offset, 3))


class Recordings:
    """Without `segments`, each utterance is a recording of its own."""

    def __init__(self, data: str) -> None:
        directory = DataDir(data)
        segments = directory.segments()
        self._segmented = segments is not None
        self.path = f"{data}/{'segments' if self._segmented else 'utt2dur'}"
        if segments is None:
            segments = {
                key: Stretch(key, 0, length) for key, length in directory.durations().items()
            }
        self.segments, self.channels = segments, directory.channels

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
