"""What a search gives."""

from __future__ import annotations

from typing import NamedTuple

from kaldi_py.keywords.search.measures import Evaluation
from kaldi_py.lattice.weighting import Weighting


class KeywordHit(NamedTuple):
    """A place where a keyword may have been said, with the summed `posterior` that it was.

    `start` and `end` are seconds in the `recording`, or None if the words have no times. `words`
    are the recogniser's own, and `before` and `after` are next on the best path through them.
    """

    id: str
    keyword: str
    utterance: str
    recording: str
    start: float | None
    end: float | None
    posterior: float
    before: tuple[str, ...]
    words: tuple[str, ...]
    after: tuple[str, ...]


class SearchResult(NamedTuple):
    """`hits` are in order of utterance and time. They are left out if they went to an `output`.

    `num_hits` counts them either way. `outside_vocabulary` names the keywords that no lattice can
    hold, `evaluation` needs references, and `notes` are what else the user should know.
    """

    hits: list[KeywordHit]
    num_hits: int
    min_posterior: float
    keywords: int
    outside_vocabulary: list[str]
    utterances: int
    weighting: Weighting
    weighting_origin: str
    evaluation: Evaluation | None
    notes: list[str]
