"""Where in the sentence errors fall, and whether words are lost or added at its ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from kaldi_py.metrics.counts import percent
from kaldi_py.reporting.analysis.utterances import Utterance

PLACES = ("first", "early", "middle", "late", "last")
# A shorter sentence has no inside to compare its ends with.
_FEWEST_WORDS = 3


@dataclass
class Place:
    name: str
    words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    @property
    def percent(self) -> float:
        return percent(self.substitutions + self.deletions + self.insertions, self.words)


def _place(word: int, words: int) -> int:
    """The first word, the three thirds of the inside, or the last word."""
    if word <= 0 or word >= words - 1:
        return 0 if word <= 0 else 4
    return 1 + (6 * word - 3) // (2 * (words - 2))


def errors_by_place(utterances: Sequence[Utterance]) -> list[Place]:
    """An insertion goes with the word before it, or else with the first word."""
    places = [Place(name) for name in PLACES]
    for words, count in Counter(utterance.words for utterance in utterances).items():
        for word in range(words):
            places[_place(word, words)].words += count
    for utterance in utterances:
        word = -1
        for step in utterance.steps if utterance.errors else "":
            word += step != "I"
            if step != "C":
                place = places[_place(word, utterance.words)]
                place.substitutions += step == "S"
                place.deletions += step == "D"
                place.insertions += step == "I"
    return places


@dataclass
class Zone:
    """Of `places` in the references, how many lie in errors that lose words, or that add some."""

    places: int = 0
    losing: int = 0
    adding: int = 0
    words_lost: int = 0
    words_added: int = 0

    def count(self, places: int, surplus: int) -> None:
        if surplus < 0:
            self.losing += places
            self.words_lost -= surplus
        elif surplus > 0:
            self.adding += places
            self.words_added += surplus


def surplus_at(utterance: Utterance, end: str) -> int:
    """The words added at its "start" or "end", as `zones` counts them; negative if lost."""
    if utterance.words < _FEWEST_WORDS or "C" not in utterance.steps:
        return 0
    run = utterance.steps.partition("C")[0] if end == "start" else utterance.steps.split("C")[-1]
    return run.count("I") - run.count("D")


def zones(utterances: Sequence[Utterance]) -> dict[str, Zone]:
    """The start and end of each utterance that is partly right, and the words inside it."""
    start, inside, end = Zone(), Zone(), Zone()
    for utterance in utterances:
        if utterance.words < _FEWEST_WORDS or "C" not in utterance.steps:
            continue
        start.places += 1
        end.places += 1
        inside.places += utterance.words
        for stretch in utterance.stretches():
            length = stretch.end - stretch.start
            if stretch.start == 0 or stretch.end == utterance.words:
                (end if stretch.start else start).count(1, stretch.surplus)
                inside.places -= length
            else:
                inside.count(max(length, 1), stretch.surplus)
    return {"start": start, "inside": inside, "end": end}
