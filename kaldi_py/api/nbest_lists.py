"""N-best lists: any recogniser's as a lattice, and a lattice's within a size limit."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.search.nbest import best_paths
from kaldi_py.lattice.search.nbest_posteriors import Hypothesis, hypotheses

MOST_HYPOTHESES = 100_000

ScoredTexts = Mapping[str, float] | Iterable[Sequence[Any]]


def best_hypotheses(
    lattice: Lattice, n: int, acoustic_scale: float, penalty: float, distinct: bool = True
) -> list[Hypothesis]:
    """Any `n` will do for a lattice that holds no more than the limit."""
    if n < 1:
        raise KaldiPyError(f"{option('n')} must be at least 1, not {n}")
    if n > MOST_HYPOTHESES:
        n = MOST_HYPOTHESES
        if len(best_paths(lattice, n + 1, distinct)) > n:
            raise KaldiPyError(f"a list holds at most {n:,} hypotheses; lower {option('n')}")
    return hypotheses(lattice, n, acoustic_scale, 1, penalty, distinct)


def _parsed(entry: Any) -> tuple[list[str], float, float]:
    """The words, the graph cost and the acoustic cost."""
    try:
        text, *scores = entry
        words = text.split() if isinstance(text, str) else list(map(str, text))
        acoustic, graph = (0.0, *map(float, scores)) if len(scores) == 1 else map(float, scores)
        if not isinstance(entry, str) and math.isfinite(acoustic + graph):
            return words, -graph, -acoustic
    except TypeError, ValueError:
        pass
    raise KaldiPyError(
        f"{printable(repr(entry))} is not (text, score) or (text, acoustic score, LM score) "
        "with finite scores"
    )


def prefix_tree(entries: ScoredTexts, ids: Mapping[str, int] | None) -> tuple[str, dict[str, int]]:
    """A lattice in Kaldi's text form, and the `ids` that it made up if none were given.

    State 1 is the final one, and the epsilon arcs into it carry the costs.
    """
    made_up = {"<eps>": 0}
    child_of: dict[tuple[int, int], int] = {}
    lines = []
    for entry in entries.items() if isinstance(entries, Mapping) else entries:
        words, graph, acoustic = _parsed(entry)
        state = 0
        for word in words:
            number = made_up.setdefault(word, len(made_up)) if ids is None else ids.get(word)
            if number is None:
                raise KaldiPyError(f"the word '{printable(word)}' is not in {option('words')}")
            if (state, number) not in child_of:
                child_of[state, number] = len(child_of) + 2
                lines.append(f"{state} {child_of[state, number]} {number}")
            state = child_of[state, number]
        lines.append(f"{state} 1 0 {graph!r},{acoustic!r},")
    return "\n".join([*lines, "1"] if lines else []), made_up
