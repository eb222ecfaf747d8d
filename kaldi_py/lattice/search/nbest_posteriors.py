"""N-best lists with posteriors."""

from __future__ import annotations

import math
from typing import NamedTuple

from kaldi_py.lattice.costs import total_cost
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.order import require_sorted
from kaldi_py.lattice.search.nbest import best_paths
from kaldi_py.lattice.search.paths import viterbi_path
from kaldi_py.lattice.search.word_match import match_words
from kaldi_py.lattice.weights import add_penalty, scale


class Hypothesis(NamedTuple):
    """`graph` and `acoustic` are the path's costs as stored; `cost` is their weighted total."""

    words: list[int]
    graph: float
    acoustic: float
    cost: float
    posterior: float
    path: Lattice


def hypotheses(
    lattice: Lattice,
    count: int | None,
    acoustic_scale: float = 1.0,
    lm_scale: float = 1.0,
    penalty: float = 0.0,
    distinct: bool = True,
) -> list[Hypothesis]:
    """Up to `count`, cheapest first. Sorts the lattice if need be, and leaves its costs alone.

    If `distinct`, each has other words, and its posterior sums all the paths with those words.
    Posteriors are shares of the whole lattice, so those of a short list sum to less than 1.
    A count of None gives the path of `lattice-best-path`, which breaks ties in its own way.
    """
    require_sorted(lattice)
    weighted = lattice.copy()
    scale(weighted, lm_scale, acoustic_scale)
    add_penalty(weighted, penalty)
    total = total_cost(weighted, True)
    paths = viterbi_path(weighted) if count is None else best_paths(weighted, count, distinct)
    as_stored = paths.through(lattice)
    found = []
    for rank in range(len(paths)):
        words, cost = paths.words(rank), sum(paths.costs(rank))
        summed = match_words(weighted, words)[0] if distinct else cost
        posterior = min(math.exp(total - summed), 1.0)
        graph, acoustic = as_stored.costs(rank)
        found.append(Hypothesis(words, graph, acoustic, cost, posterior, as_stored.linear(rank)))
    return found
