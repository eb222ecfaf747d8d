"""The result of scoring one system as sclite does: alignments, and their tallies by speaker."""

from __future__ import annotations

import sys

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.sclite import ScliteAligner, Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kaldi_py.metrics.nist.notation import Notation
    from kaldi_py.metrics.sclite import Steps
    from kaldi_py.text.formats.stm import SubsetLabel
    from kaldi_py.text.segments import Item, Segment


def name_bytes(name: str) -> bytes:
    """Do what `os.fsencode` does, since importing `os` would slow the stand-ins' start."""
    return name.encode(sys.getfilesystemencoding(), "surrogateescape")


class ScoredSegment:
    """A reference segment as aligned. `key` is its id in reports, and `number` its place in all."""

    __slots__ = ("key", "number", "segment", "steps", "tally")

    def __init__(
        self, key: bytes, number: int, segment: Segment, steps: Steps, tally: Tally
    ) -> None:
        self.key = key
        self.number = number
        self.segment = segment
        self.steps = steps
        self.tally = tally


class Scores:
    """One system's aligned segments, by speaker in order of first sight.

    `title` and the two file names are what reports call the system and its inputs.
    """

    def __init__(
        self, title: str, reference_name: str, hypothesis_name: str, notation: Notation
    ) -> None:
        self.title = name_bytes(title)
        self.reference_name, self.hypothesis_name = reference_name, hypothesis_name
        self.notation = notation
        self.labels: list[SubsetLabel] = []
        self.is_timed = False
        self.has_confidences = False
        self.speakers: dict[bytes, list[ScoredSegment]] = {}
        self.next_number = 0
        self._aligner = ScliteAligner(notation.unit)

    def add(self, segment: Segment, hypothesis: list[Item]) -> None:
        """Align a segment. One with times is named by its speaker and its place among theirs."""
        try:
            cut = self.notation.units_of
            steps = self._aligner.align(cut(segment.words), cut(hypothesis))
        except KaldiPyError as error:
            raise error.within(f"{self.reference_name}: line {segment.line}") from None
        members = self.speakers.setdefault(segment.speaker, [])
        key = b"%b-%03d" % (segment.speaker, len(members)) if self.is_timed else segment.key
        tally = steps.tally(self.has_confidences)
        members.append(ScoredSegment(b"(%b)" % key, self.next_number, segment, steps, tally))
        self.next_number += 1

    def tallies(self) -> dict[bytes, Tally]:
        return {name: Tally(s.tally for s in members) for name, members in self.speakers.items()}
