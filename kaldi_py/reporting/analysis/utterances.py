"""Aligned utterances as plain values, and how the errors spread over them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.alignment_text import spelled_sides

RUNAWAY, SWALLOWED, MISSING = "runaway", "swallowed", "missing"
BANDS = ("0", "≤10", "≤20", "≤30", "≤40", "≤50", "≤60", "≤70", "≤80", "≤90", "≤100", ">100")

_SWALLOWED_SHARE = 0.75
_ERRORS_IN_A_ROW = re.compile("[^C]+")


class Stretch(NamedTuple):
    """Errors in a row, over the reference words from `start` up to `end`.

    Which of its words count as the deleted ones depends on how ties fall. These figures do not.
    """

    start: int
    end: int
    errors: int
    # Hypothesis words less reference words.
    surplus: int


class Utterance(NamedTuple):
    """`steps` has a letter per aligned pair: Correct, Substitution, Deletion or Insertion."""

    key: str
    words: int
    substitutions: int
    deletions: int
    insertions: int
    errors: int
    mark: str | None
    steps: str
    reference: list[str]
    hypothesis: list[str]

    def pairs(self) -> Iterator[tuple[str, str, str]]:
        """Each step's letter, reference word and hypothesis word. A gap is empty."""
        said, heard = iter(self.reference), iter(self.hypothesis)
        for step in self.steps:
            yield step, "" if step == "I" else next(said), "" if step == "D" else next(heard)

    def stretches(self) -> Iterator[Stretch]:
        inserted_before = 0
        for match in _ERRORS_IN_A_ROW.finditer(self.steps):
            inserted, deleted = match[0].count("I"), match[0].count("D")
            start = match.start() - inserted_before
            inserted_before += inserted
            yield Stretch(start, match.end() - inserted_before, len(match[0]), inserted - deleted)


def _mark(words: int, substitutions: int, deletions: int, insertions: int) -> str | None:
    if substitutions + deletions + insertions > words:
        return RUNAWAY
    return SWALLOWED if words and deletions >= _SWALLOWED_SHARE * words else None


def spelled(word: bytes) -> str:
    return word.decode(errors="backslashreplace")


def aligned_utterances(alignment: Alignment) -> list[Utterance]:
    """The worst first: by errors, then by rate."""
    decoded, keys = set(alignment.hypothesis.keys()), alignment.keys()
    steps, sides = map(alignment.steps_of, range(len(keys))), spelled_sides(alignment, spelled)
    rows = zip(keys, alignment.utterance_counts(), steps, sides[::2], sides[1::2], strict=True)
    utterances = []
    for key, counts, letters, said, heard in rows:
        mark = _mark(*counts) if key in decoded else MISSING
        utterances.append(Utterance(key, *counts, sum(counts[1:]), mark, letters, said, heard))
    return sorted(utterances, key=lambda utterance: (-utterance.errors, utterance.words))


@dataclass(frozen=True)
class Marked:
    utterances: int
    errors: int


@dataclass(frozen=True)
class Distribution:
    # Utterances by their error rate in percent.
    bands: dict[str, int]
    worst_tenth_errors: int
    marked: dict[str, Marked]


def _band(utterance: Utterance) -> str:
    if utterance.errors > utterance.words:
        return BANDS[-1]
    return BANDS[-(-10 * utterance.errors // max(utterance.words, 1))]


def distribution(worst_first: Sequence[Utterance]) -> Distribution:
    bands = Counter(map(_band, worst_first))
    marked = {}
    for mark in (RUNAWAY, SWALLOWED, MISSING):
        errors = [utterance.errors for utterance in worst_first if utterance.mark == mark]
        marked[mark] = Marked(len(errors), sum(errors))
    worst_tenth = worst_first[: -(-len(worst_first) // 10)]
    return Distribution(
        {band: bands[band] for band in BANDS}, sum(u.errors for u in worst_tenth), marked
    )
