"""The stretches of a transcript that a person should listen to."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.transcription.joining import running_text

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from kaldi_py.transcription.words import Utterance

_CONTEXT_WORDS = 2


class Stretch(NamedTuple):
    """The words of an utterance from `first` up to `end`."""

    utterance: Utterance
    first: int
    end: int

    def alone(self) -> Utterance:
        return self.utterance._replace(words=self.utterance.words[self.first : self.end])

    def line(self) -> str:
        """Where it is, its lowest confidence, and its words in [brackets] amid their neighbours."""
        utterance, words = self.utterance, self.alone().words
        place = f"{utterance.key} - -"
        if not utterance.untimed:
            place = f"{utterance.recording} {words[0].start:.2f} {words[-1].end:.2f}"
        before = utterance.words[max(0, self.first - _CONTEXT_WORDS) : self.first]
        after = utterance.words[self.end : self.end + _CONTEXT_WORDS]
        parts = [running_text(before), f"[{running_text(words)}]", running_text(after)]
        lowest = min(word.confidence for word in words)
        return f"{place} {lowest:.2f} {' '.join(filter(None, parts))}\n"


def stretches(utterances: Iterable[Utterance], below: float) -> Iterator[Stretch]:
    """Runs of words less confident than `below`. One surer word between two does not end a run."""
    for utterance in utterances:
        runs: list[Stretch] = []
        for index, word in enumerate(utterance.words):
            if word.confidence < below:
                first = runs.pop().first if runs and index - runs[-1].end <= 1 else index
                runs.append(Stretch(utterance, first, index + 1))
        yield from runs
