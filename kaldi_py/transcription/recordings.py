"""Where a data directory puts each utterance, and whether the lattices agree with it."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.recipe.data_dir import Stretch
from kaldi_py.transcription.windows import find_overlaps

if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.recipe.data_dir import DataDir
    from kaldi_py.transcription.utterance import TranscribedUtterance

# Features are shorter than their audio by about the overlap of a window.
_WINDOW_LOSS = 0.02
_LENGTH_TOLERANCE = 0.1
_MOST_OVERRUN = 0.5


class Recordings:
    """Without `segments`, each utterance is a recording of its own."""

    def __init__(self, data: DataDir) -> None:
        segments = data.segments()
        self._segmented = segments is not None
        self.overlaps = find_overlaps(segments or {}, data.speakers)
        self.path = f"{data.path}/{'segments' if self._segmented else 'utt2dur'}"
        if segments is None:
            segments = {key: Stretch(key, 0, length) for key, length in data.durations().items()}
        self.segments = segments

    def place(self, utterances: list[TranscribedUtterance]) -> None:
        """Give the utterances their recordings' names and times. Refuse other data."""
        if self.segments and not any(each.key in self.segments for each in utterances):
            raise KaldiPyError(
                f"{self.path} is of other utterances: it has '{printable(min(self.segments))}', "
                f"and the decode '{printable(utterances[0].key)}'"
            )
        for utterance in utterances if self._segmented else ():
            if (segment := self.segments.get(utterance.key)) is None:
                raise KaldiPyError("it is not listed").within(self.path, utterance.key)
            utterance.move_to(segment.recording, segment.start)

    def check_lengths(self, seconds: Iterable[tuple[str, float]], frame_shift: float) -> None:
        """A wrong frame shift, or the data of another decode, shows as lengths that differ."""
        lengths = [
            (key, decoded + _WINDOW_LOSS, segment.seconds)
            for key, decoded in seconds
            if decoded and (segment := self.segments.get(key))
            if segment.seconds
        ]
        ratios = sorted(listed / decoded for _, decoded, listed in lengths)
        typical = ratios[len(ratios) // 2] if ratios else 1
        if not math.isclose(typical, 1, rel_tol=_LENGTH_TOLERANCE):
            raise KaldiPyError(
                f"{self.path}: the utterances are {typical:.1f} times as long as their lattices "
                f"at a frame shift of {frame_shift:g} s, so the times would be false. If this is "
                f"the decode's data, give {option('frame_shift', round(frame_shift * typical, 3))}"
            )
        for key, decoded, listed in lengths:
            if decoded > listed + _MOST_OVERRUN:
                cause = f"it lasts {listed:.2f} s, but its lattice {decoded:.2f} s"
                raise KaldiPyError(cause).within(self.path, key)
