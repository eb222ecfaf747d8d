"""Recordings that were decoded in overlapping windows, whose shared words must come only once."""

from __future__ import annotations

from bisect import bisect_right
from itertools import pairwise
from math import inf
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from kaldi_py.recipe.data_dir import Stretch
    from kaldi_py.transcription.utterance import TranscribedUtterance

# Times in `segments` are rounded to hundredths.
_ROUNDING = 0.011


class Window(NamedTuple):
    start: float
    end: float
    key: str


class Overlaps(NamedTuple):
    """Each of `series` has one speaker's windows in one recording, in order.

    `unclear` names the recordings where segments overlap that may be different speakers'.
    """

    series: list[list[Window]]
    unclear: list[str]

    def shares(self) -> dict[str, tuple[float, float]]:
        """By key, the times that a window keeps when each overlap is cut in its middle."""
        shares = {}
        for windows in self.series:
            earlier = None
            for window in windows:
                if earlier and window.end <= earlier.end:
                    shares[window.key] = window.start, window.start
                    continue
                start = window.start
                if earlier and earlier.end > start:
                    start = max((start + earlier.end) / 2, shares[earlier.key][0])
                    shares[earlier.key] = shares[earlier.key][0], start
                shares[window.key], earlier = (start, window.end), window
        return shares


def _overlapped(windows: list[Window]) -> list[Window]:
    return [one for one, other in pairwise(windows) if one.end - other.start > _ROUNDING]


def _grouped(pairs: Iterable[tuple[str, Window]]) -> dict[str, list[Window]]:
    """The groups in which some windows overlap."""
    groups: dict[str, list[Window]] = {}
    for name, window in pairs:
        groups.setdefault(name, []).append(window)
    for windows in groups.values():
        windows.sort(key=lambda window: (window.start, -window.end))
    return {name: windows for name, windows in groups.items() if _overlapped(windows)}


def find_overlaps(
    segments: Mapping[str, Stretch], read_speakers: Callable[[], Mapping[str, str] | None]
) -> Overlaps:
    """Two speakers who talk at once are no overlap of windows.

    Where each utterance is its own speaker, only their equal length shows that they are windows.
    """
    recordings = _grouped(
        (each.recording, Window(each.start, each.start + (each.seconds or inf), key))
        for key, each in segments.items()
    )
    speakers = (read_speakers() if recordings else None) or {}
    named = {key: speaker for key, speaker in speakers.items() if speaker != key}
    found = Overlaps([], [])
    for recording, windows in recordings.items():
        for speaker, own in _grouped((named.get(w.key, ""), w) for w in windows).items():
            lengths = [window.end - window.start for window in _overlapped(own)]
            if speaker or (max(lengths) - min(lengths) <= 2 * _ROUNDING and _slides(own)):
                found.series.append(own)
            else:
                found.unclear.append(recording)
    return found


def _slides(windows: list[Window]) -> bool:
    """Whether none lies within another, and most reach into the next."""
    advances = all(one.end < other.end for one, other in pairwise(windows))
    return advances and 2 * len(_overlapped(windows)) >= len(windows)


def _hand_over(earlier: TranscribedUtterance, later: TranscribedUtterance, time: float) -> None:
    """A word belongs to the side that has most of it.

    The two may time a word differently, so the later one starts where the earlier one's words end.
    """
    kept = bisect_right(earlier.middles(), time)
    if kept < earlier.num_words:
        time = min(time, earlier.span(kept)[0])
    if kept:
        time = max(time, earlier.span(kept - 1)[1])
    earlier.keep(0, kept)
    later.keep(bisect_right(later.middles(), time), later.num_words)


def cut_overlaps(series: list[list[Window]], timed: Mapping[str, TranscribedUtterance]) -> None:
    """Cut each overlap in its middle, where both windows have the most context."""
    for windows in series:
        earlier = None
        for window in (window for window in windows if window.key in timed):
            if earlier and window.end <= earlier.end:
                timed[window.key].keep(0, 0)
                continue
            if earlier and earlier.end - window.start > _ROUNDING:
                _hand_over(timed[earlier.key], timed[window.key], (window.start + earlier.end) / 2)
            earlier = window
