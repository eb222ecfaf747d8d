"""Gives each word of a CTM to the segment of an STM in which it was spoken."""

from __future__ import annotations

from _struct import Struct  # type: ignore[import-not-found]

from kaldi_py.errors import printable
from kaldi_py.text.formats.stm import is_ignored
from kaldi_py.text.segments import TimedWord, every_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.text.segments import Item, Segment

    Track = tuple[bytes, bytes]

_FLOAT32 = Struct("f")


def single_precision(number: float) -> float:
    """Round as sclite does when it reads a segment's times or a confidence."""
    return _FLOAT32.unpack(_FLOAT32.pack(number))[0] if abs(number) < 3e38 else number


def _latest_midpoint(item: Item) -> float:
    words = (word for word in every_word([item]) if isinstance(word, TimedWord))
    return max((word.start + word.duration / 2 for word in words), default=0.0)


class Timeline:
    """The segments of one channel of a recording, in the order in which they take words."""

    def __init__(self, segments: list[Segment]) -> None:
        self.segments = segments
        self.ignored = list(map(is_ignored, segments))
        self._ends = [single_precision(segment.end or 0) for segment in segments[:-1]]
        self._ends.append(float("inf"))

    def share_out(self, items: Iterable[Item], index: int = 0) -> dict[int, list[Item]]:
        """Group words by the index of their segment, which is `index` or a later one.

        A segment takes words until the midpoint of one reaches its end, so it also takes those
        of the pause before it. The last segment takes all that are left.
        """
        shares: dict[int, list[Item]] = {}
        end = -float("inf")
        for item in items:
            if isinstance(item, TimedWord):
                middle = item.start + item.duration / 2
            else:
                middle = _latest_midpoint(item)
            if middle >= end:
                while index < len(self._ends) - 1 and middle >= self._ends[index]:
                    index += 1
                end, words = self._ends[index], shares.setdefault(index, [])
            words.append(item)
        return shares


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
    """

    def __init__(self, reference: dict[Track, Timeline], hypothesis: Iterable[Segment]) -> None:
        heard = {(track.recording, track.channel): track.words for track in hypothesis}
        self.heard_tracks = list(heard)
        self.missing = [t for t in reference if t not in heard and not all(reference[t].ignored)]
        self.unreferenced = [track for track in heard if track not in reference]
        self.segments: list[tuple[Segment, list[Item]]] = []
        for track, timeline in reference.items():
            shares = timeline.share_out(heard.get(track, ()))
            for index, segment in enumerate(timeline.segments):
                if not timeline.ignored[index]:
                    self.segments.append((segment, shares.get(index, [])))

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
