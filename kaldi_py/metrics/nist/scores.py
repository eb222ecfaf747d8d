"""The result of scoring one system as sclite does: alignments, and their tallies by speaker."""

from __future__ import annotations

import os
from math import log

from kaldi_py.errors import KaldiPyError
from kaldi_py.metrics.nist.pairing import single_precision
from kaldi_py.metrics.sclite import ScliteAligner
from kaldi_py.text.segments import TimedWord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kaldi_py.metrics.nist.notation import Notation
    from kaldi_py.metrics.sclite import Steps
    from kaldi_py.text.formats.stm import SubsetLabel
    from kaldi_py.text.segments import Item, Segment

# Without a floor, one wrong word of confidence 1 would cost infinitely much.
_LOWEST_CONFIDENCE, _HIGHEST_CONFIDENCE = 0.0000001, 0.9999999


class Tally:
    """Counts of steps. `log_likelihood` is that of the words' correctness, by their confidences."""

    __slots__ = (
        "correct", "deletions", "insertions", "log_likelihood", "sentences", "substitutions",
        "wrong_sentences",
    )  # fmt: skip

    def __init__(self, parts: Iterable[Tally] = ()) -> None:
        correct = substitutions = deletions = insertions = sentences = wrong_sentences = 0
        log_likelihood = 0.0
        for part in parts:
            correct += part.correct
            substitutions += part.substitutions
            deletions += part.deletions
            insertions += part.insertions
            sentences += part.sentences
            wrong_sentences += part.wrong_sentences
            log_likelihood += part.log_likelihood
        self.correct, self.substitutions = correct, substitutions
        self.deletions, self.insertions = deletions, insertions
        self.sentences, self.wrong_sentences = sentences, wrong_sentences
        self.log_likelihood = log_likelihood

    @property
    def words(self) -> int:
        return self.correct + self.substitutions + self.deletions

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def cross_entropy(self) -> float:
        """The normalised cross entropy, which is NaN if the words are all right or all wrong."""
        right, wrong = self.correct, self.substitutions + self.insertions
        if not (right and wrong):
            return float("nan")
        share = right / (right + wrong)
        return 1 - self.log_likelihood / (right * log(share) + wrong * log(1 - share))


def confidence_of(source: object) -> float:
    """Return the confidence as sclite holds it, which is 0 where there is none."""
    return single_precision(source.confidence or 0) if isinstance(source, TimedWord) else 0.0


def tally_of(steps: Steps, has_confidences: bool = False) -> Tally:
    tally, letters = Tally(), steps.letters
    tally.correct, tally.substitutions = letters.count(b"C"), letters.count(b"S")
    tally.deletions, tally.insertions = letters.count(b"D"), letters.count(b"I")
    tally.sentences, tally.wrong_sentences = 1, int(tally.correct < len(letters))
    if has_confidences:
        for letter, source in zip(letters, steps.sources, strict=True):
            if source is not None:
                chance = min(max(confidence_of(source), _LOWEST_CONFIDENCE), _HIGHEST_CONFIDENCE)
                tally.log_likelihood += log(chance if letter == ord("C") else 1 - chance)
    return tally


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
        self.title = os.fsencode(title)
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
        tally = tally_of(steps, self.has_confidences)
        members.append(ScoredSegment(b"(%b)" % key, self.next_number, segment, steps, tally))
        self.next_number += 1

    def tallies(self) -> dict[bytes, Tally]:
        return {name: Tally(s.tally for s in members) for name, members in self.speakers.items()}
