"""The ways to put a new model's costs into lattices: on every path, by a search, or on lists.

A path's graph cost changes by a weight times the new model's cost less the old one's. With
`adds`, the old cost stays whole, and so does every path.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lattice.combine.union import join
from kaldi_py.lattice.determinize.determinize import determinize
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.order import require_sorted
from kaldi_py.lattice.search.nbest import best_paths
from kaldi_py.lattice.search.paths import Paths
from kaldi_py.lattice.weighting import Weighting
from kaldi_py.lattice.weights import add_to_finals
from kaldi_py.lm.apply import apply_at_scales, count_lacking, count_words
from kaldi_py.lm.composite import CostChange, SentenceCosts
from kaldi_py.lm.interfaces import PrefixModel, SentenceModel, Words
from kaldi_py.lm.ngram import NgramModel

WordIds = tuple[int, ...]

# The most that is held at once: hypotheses of lists, and arcs of lattices.
_BATCH_HYPOTHESES, _BATCH_ARCS = 4000, 4_000_000
# A model has under way no more of a recording than its window holds.
_LONGEST_HISTORY = 1000
# How many of the search's best sentences get a score that is added.
_ADDED_SENTENCES = 10


class Rescored(NamedTuple):
    """A lattice for each weight, which is empty if no path is left. `lacking` counts the uses of
    each word that the new model lacks, among `uses` of all words."""

    lattices: list[Lattice]
    lacking: dict[int, int]
    uses: int


class Prepared(NamedTuple):
    """What a method has made of a lattice by itself, and the share of a batch that this fills."""

    content: Any
    load: float


class Method(ABC):
    """Rescores in two parts: each lattice by itself, on any thread, and then a batch at once."""

    def __init__(self, old: NgramModel, symbols: SymbolTable, adds: bool) -> None:
        self._old, self._symbols, self._adds = old, symbols, adds

    @abstractmethod
    def prepare(self, lattice: Lattice, weights: Sequence[float]) -> Prepared: ...

    @abstractmethod
    def finish(
        self, batch: Sequence[Any], contexts: Sequence[Words], weights: Sequence[float]
    ) -> list[Rescored]:
        """`batch` has the content of what was prepared, and `contexts` the words said before."""

    def _check(self, lattice: Lattice) -> None:
        for word in count_lacking(lattice, self._old):
            spelling = printable(self._symbols.symbol(word))
            if self._old.unknown < 0 and not self._adds:
                raise KaldiPyError(
                    f"the old LM {self._old.name} lacks {spelling}, so it did not make this"
                )


class EveryPath(Method):
    """Rescores exactly, with an n-gram model."""

    def __init__(self, old: NgramModel, new: NgramModel, symbols: SymbolTable, adds: bool) -> None:
        super().__init__(old, symbols, adds)
        self._new, self._change = new, CostChange(old, new, adds)

    def prepare(self, lattice: Lattice, weights: Sequence[float]) -> Prepared:
        self._check(lattice)
        lattices = apply_at_scales(lattice, self._change, weights)
        return Prepared(
            Rescored(lattices, count_lacking(lattice, self._new), count_words(lattice)), 1
        )

    def finish(
        self, batch: Sequence[Rescored], contexts: Sequence[Words], weights: Sequence[float]
    ) -> list[Rescored]:
        return list(batch)


def best_sentences(lattice: Lattice, count: int, weighting: Weighting) -> Paths:
    """The best path of each of the best word sequences, with the lattice's own costs."""
    require_sorted(lattice)
    return best_paths(weighting.apply(lattice.copy()), count, distinct=True).through(lattice)


def _word_ids(paths: Paths) -> list[WordIds]:
    return [tuple(paths.words(rank)) for rank in range(len(paths))]


class _SentenceMethod(Method):
    """Rescores with a model that reads spellings. `weighting` ranks the paths that it is shown."""

    def __init__(
        self,
        old: NgramModel,
        new: SentenceModel,
        symbols: SymbolTable,
        adds: bool,
        weighting: Weighting,
    ) -> None:
        super().__init__(old, symbols, adds)
        self._new, self._weighting = new, weighting
        self._lacked = cache(lambda word: new.lacks(symbols.symbol(word)))

    def _scores(
        self, lists: Sequence[list[WordIds]], contexts: Sequence[Words]
    ) -> list[dict[WordIds, float]]:
        """A sentence goes to the model once, however many lists have it after the same context."""
        said = list(zip(map(tuple, contexts), lists, strict=True))
        distinct = list(dict.fromkeys((c, words) for c, listed in said for words in listed))
        spelled = [list(map(self._symbols.symbol, words)) for _, words in distinct]
        found = self._new.score_batch(spelled, [c for c, _ in distinct]) if distinct else []
        scores = dict(zip(distinct, found, strict=True))
        return [{words: scores[context, words] for words in listed} for context, listed in said]

    def _result(self, lattices: list[Lattice], sentences: Iterable[Iterable[int]]) -> Rescored:
        used = [word for words in sentences for word in words]
        return Rescored(lattices, Counter(filter(self._lacked, used)), len(used))

    def _with_added(
        self, lattice: Lattice, scores: dict[WordIds, float], weights: Sequence[float]
    ) -> Rescored:
        """A path that was not scored gets the lowest score, so it overtakes none for that."""
        highest = -min(filter(math.isfinite, scores.values()), default=-math.inf)
        costs = {words: -score for words, score in scores.items() if -score != highest}
        model = SentenceCosts(costs, highest)
        return self._result(apply_at_scales(lattice, model, weights), scores)


class NbestLists(_SentenceMethod):
    """Rescores the `count` best word sequences. Unless it adds, it keeps only those."""

    def __init__(self, *common: Any, count: int) -> None:
        super().__init__(*common)
        self._count = count
        self._ignored = cache(lambda word: self._new.ignores(self._symbols.symbol(word)))

    def prepare(self, lattice: Lattice, weights: Sequence[float]) -> Prepared:
        self._check(lattice)
        paths = best_sentences(lattice, self._count, self._weighting)
        words = len(paths.words(0)) if len(paths) else 0
        # The lists of a batch are read in step, and a longer list shares less.
        load = min(words, _LONGEST_HISTORY) * len(paths) / (16 * self._new.capacity)
        held = len(paths) / _BATCH_HYPOTHESES, lattice.num_arcs / _BATCH_ARCS
        return Prepared(paths, max(load, *held))

    def finish(
        self, batch: Sequence[Paths], contexts: Sequence[Words], weights: Sequence[float]
    ) -> list[Rescored]:
        scored = zip(batch, self._scores(list(map(_word_ids, batch)), contexts), strict=True)
        if self._adds:
            return [self._with_added(paths.lattice, scores, weights) for paths, scores in scored]
        return [self._replaced(paths, scores, weights) for paths, scores in scored]

    def _old_score(self, words: WordIds) -> float:
        """What the new model does not read keeps its old cost; otherwise it would be free."""
        score = self._old.log_probability([word for word in words if not self._ignored(word)])
        return score if score > -math.inf else self._old.log_probability(words)

    def _replaced(
        self, paths: Paths, scores: dict[WordIds, float], weights: Sequence[float]
    ) -> Rescored:
        changes = [self._old_score(words) - score for words, score in scores.items()]
        kept = [(paths.linear(n), each) for n, each in enumerate(changes) if math.isfinite(each)]
        lattices = []
        for weight in weights:
            changed = [path.copy() for path, _ in kept]
            for path, (_, change) in zip(changed, kept, strict=True):
                add_to_finals(path, weight * change)
            lattices.append(determinize(join(changed)))
        return self._result(lattices, scores)


def search_weight(weight: float) -> float:
    """The weight at which the search ranks histories when the result is to have `weight`.

    Nearby weights share a search, so that tuning takes one or two, and gives the very lattices
    that its best weight would.
    """
    return 0.4 if weight < 0.65 else max(1.0, weight)


class LatticeSearch(_SentenceMethod):
    """Rescores the paths that a beam search keeps. The lowest weight guides it."""

    _new: PrefixModel

    def __init__(self, *common: Any, effort: int) -> None:
        from kaldi_py.lm.search import BeamSearch  # It needs NumPy.

        super().__init__(*common)
        old = None if self._adds else self._old
        self._search = BeamSearch(old, self._new, self._symbols, effort, self._weighting.lm_weight)
        self._effort = effort

    def prepare(self, lattice: Lattice, weights: Sequence[float]) -> Prepared:
        self._check(lattice)
        best = best_sentences(lattice, 1, self._weighting)
        words = min(len(best.words(0)) if len(best) else 0, _LONGEST_HISTORY)
        load = (words + 1) * max(1, self._effort / 16) / self._new.capacity
        return Prepared(best, max(load, lattice.num_arcs / _BATCH_ARCS))

    def finish(
        self, batch: Sequence[Paths], contexts: Sequence[Words], weights: Sequence[float]
    ) -> list[Rescored]:
        guide = search_weight(min(weights))
        searched = self._search([best.lattice for best in batch], contexts, guide)
        if not self._adds:
            return [self._result(list(map(x.at, weights)), [x.words()]) for x in searched]
        found = (best_sentences(x.at(guide), _ADDED_SENTENCES, self._weighting) for x in searched)
        lists = [_word_ids(a) + _word_ids(b) for a, b in zip(batch, found, strict=True)]
        scored = zip(batch, self._scores(lists, contexts), strict=True)
        return [self._with_added(best.lattice, scores, weights) for best, scores in scored]
