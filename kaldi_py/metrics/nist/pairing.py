"""Gives each word of a CTM to the segment of an STM in which it was spoken."""

from __future__ import annotations

from itertools import chain, compress

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.metrics.nist.per_word import share_out, single_precision
from kaldi_py.text.formats.stm import is_ignored
from kaldi_py.text.segments import TimedWord, every_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.text.segments import Item, Segment

    Track = tuple[bytes, bytes]


class Timeline:
    """The segments of one channel of a recording, in the order in which they take words."""

    def __init__(self, segments: list[Segment]) -> None:
        self.segments = segments
        self.is_scored = [not is_ignored(segment) for segment in segments]
        self.ends = [single_precision(segment.end or 0) for segment in segments]


def timelines(segments: Iterable[Segment]) -> dict[Track, Timeline]:
    """Group an STM's segments by recording and channel, keeping their order."""
    tracks: dict[Track, list[Segment]] = {}
    for segment in segments:
        tracks.setdefault((segment.recording, segment.channel), []).append(segment)
    return {track: Timeline(members) for track, members in tracks.items()}


def in_time_order(segments: Iterable[Segment]) -> list[Segment]:
    return sorted(
        segments, key=lambda segment: (segment.recording, segment.channel, segment.start or 0)
    )


class Pairs:
    """Each scored segment of a reference with its hypothesis words, and what did not pair up.

    `missing` are the tracks that the hypothesis lacks, whose words count as deleted.
    `unreferenced` are those that only the hypothesis has, whose words are not scored.
    `has_confidences` goes by each track's first word, as a CTM has them throughout or not at all.
    """

    def __init__(self, reference: dict[Track, Timeline], hypothesis: Iterable[Segment]) -> None:
        heard = {(track.recording, track.channel): track.words for track in hypothesis}
        words = every_word(chain.from_iterable(words[:1] for words in heard.values()))
        self.has_confidences = any(type(w) is TimedWord and w.confidence is not None for w in words)
        self._said, self._heard = list(reference), list(heard)
        self.missing = [t for t in reference if t not in heard and any(reference[t].is_scored)]
        self.unreferenced = [track for track in heard if track not in reference]
        self.segments: list[tuple[Segment, list[Item]]] = []
        for track, timeline in reference.items():
            shares = share_out(heard.get(track, []), timeline.ends)
            both = zip(timeline.segments, shares, strict=True)
            self.segments += compress(both, timeline.is_scored)

    def require_shared(self, reference_name: str, hypothesis_name: str) -> None:
        """Refuse files that both have tracks, and none in common."""
        if self._said and self._heard and len(self.unreferenced) == len(self._heard):
            raise KaldiPyError(
                f"no recording and channel is shared: {reference_name} has {named(self._said, 2)}, "
                f"{hypothesis_name} has {named(self._heard, 2)}"
            )

    def notes(self, reference_name: str, hypothesis_name: str) -> list[str]:
        """Name the recordings and channels that only one side has."""
        notes = []
        if self.missing:
            notes.append(
                f"{hypothesis_name} has no words for {named(self.missing)}; "
                "their reference words count as deletions."
            )
        if self.unreferenced:
            notes.append(
                f"{reference_name} lacks {named(self.unreferenced)}; "
                f"their words in {hypothesis_name} are not scored."
            )
        return notes


def named(tracks: list[Track], limit: int = 5) -> str:
    """List some tracks for a message."""
    names = [f"{printable(recording)} {printable(channel)}" for recording, channel in tracks]
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
