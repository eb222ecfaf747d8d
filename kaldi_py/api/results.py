"""What the methods of a lattice return. Without a words.txt, a word is its id in decimal."""

from __future__ import annotations

from typing import NamedTuple


class Hypothesis(NamedTuple):
    """A word sequence with the stored costs and the alignment of its cheapest path.

    `cost` is that path's total under the scales asked for. `posterior` is the share of the whole
    lattice's probability that these words have.
    """

    words: tuple[str, ...]
    ids: tuple[int, ...]
    graph_cost: float
    acoustic_cost: float
    cost: float
    posterior: float
    transition_ids: tuple[int, ...]

    @property
    def text(self) -> str:
        return " ".join(self.words)


class Oracle(NamedTuple):
    """The path nearest to a reference, and its errors."""

    words: tuple[str, ...]
    ids: tuple[int, ...]
    substitutions: int
    deletions: int
    insertions: int

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions


class WordConfidence(NamedTuple):
    """The frames are None unless the lattice is word-aligned, since they would be false."""

    word: str
    id: int
    confidence: float
    start_frame: float | None
    end_frame: float | None


class Alternative(NamedTuple):
    """A word that competes for a slot of a confusion network. No word at all is "", with id 0."""

    word: str
    id: int
    posterior: float


class Slot(list[Alternative]):
    """A slot's alternatives, likeliest first. Its frames are None as for `WordConfidence`."""

    start_frame: float | None = None
    end_frame: float | None = None


class ArcPosterior(NamedTuple):
    """The share of the lattice's probability that passes through an arc. An epsilon's word is "".

    Its frames are None as for `WordConfidence`.
    """

    word: str
    id: int
    posterior: float
    start_frame: int | None
    end_frame: int | None
