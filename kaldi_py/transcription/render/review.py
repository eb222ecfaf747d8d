"""The stretches of a transcript that a person should listen to."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from kaldi_py.transcription.render.joining import running_text

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from kaldi_py.transcription.utterance import TranscribedUtterance
    from kaldi_py.transcription.words import Word

_CONTEXT_WORDS = 2


class DoubtfulRun(NamedTuple):
    """Some `words` of an utterance, and the few `before` and `after` them."""

    utterance: TranscribedUtterance
    before: tuple[Word, ...]
    words: tuple[Word, ...]
    after: tuple[Word, ...]

    def alone(self) -> TranscribedUtterance:
        return self.utterance.with_words(self.words)

    def line(self) -> str:
        """Where it is, its lowest confidence, and its words in [brackets] amid their neighbours."""
        utterance, words = self.utterance, self.words
        place = f"{utterance.key} - -"
        if not utterance.untimed:
            place = f"{utterance.recording} {words[0].start:.2f} {words[-1].end:.2f}"
        parts = [running_text(self.before), f"[{running_text(words)}]", running_text(self.after)]
        lowest = min(word.confidence or 0 for word in words)
        return f"{place} {lowest:.2f} {' '.join(filter(None, parts))}\n"


def doubtful_runs(
    utterances: Iterable[TranscribedUtterance], below: float
) -> Iterator[DoubtfulRun]:
    """Yield the runs of words less confident than `below`. One surer word does not end a run."""
    for utterance in utterances:
        runs: list[range] = []
        for index in utterance.less_confident(below):
            first = runs.pop().start if runs and index - runs[-1].stop <= 1 else index
            runs.append(range(first, index + 1))
        words = utterance.words if runs else ()
        for run in runs:
            before = words[max(0, run.start - _CONTEXT_WORDS) : run.start]
            after = words[run.stop : run.stop + _CONTEXT_WORDS]
            yield DoubtfulRun(utterance, before, words[run.start : run.stop], after)
