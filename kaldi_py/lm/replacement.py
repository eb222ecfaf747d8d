"""Replaces a share of one model's costs in lattices by another's, whatever its kind."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lattice.combine.union import join
from kaldi_py.lattice.determinize.determinize import determinize
from kaldi_py.lattice.lattice import Lattice
from kaldi_py.lattice.order import require_sorted
from kaldi_py.lattice.search.nbest import best_paths
from kaldi_py.lattice.weights import add_to_finals, inverse_scale, scale
from kaldi_py.lm.apply import apply_model, count_lacking, count_words
from kaldi_py.lm.ngram import NgramModel
from kaldi_py.lm.sentences import SentenceModel

Words = tuple[int, ...]


class Swapped(NamedTuple):
    """`lattice` is empty if no path is left. `lacking` counts uses of words the new model lacks,
    among `uses` of all words."""

    lattice: Lattice
    lacking: dict[int, int]
    uses: int


def _check_old_model(lattice: Lattice, old: NgramModel, symbols: SymbolTable) -> None:
    for word in count_lacking(lattice, old):
        spelling = printable(symbols.symbol(word))
        if old.unknown < 0:
            raise KaldiPyError(f"the old LM {old.name} lacks {spelling}, so it did not make this")


class NgramSwap:
    """Rescores every path. Threads may share it."""

    def __init__(self, old: NgramModel, new: NgramModel, symbols: SymbolTable) -> None:
        self._old, self._new, self._symbols = old, new, symbols

    def __call__(self, lattice: Lattice, weight: float = 1.0) -> Swapped:
        _check_old_model(lattice, self._old, self._symbols)
        rescored = apply_model(apply_model(lattice, self._old, -weight), self._new, weight)
        return Swapped(rescored, count_lacking(lattice, self._new), count_words(lattice))


class NbestSwap:
    """Rescores the `count` best word sequences at an LM weight, and keeps only those.

    With `remember`, no sentence goes to the model twice, however often a lattice is rescored.
    """

    def __init__(
        self,
        old: NgramModel,
        new: SentenceModel,
        symbols: SymbolTable,
        count: int,
        lm_weight: float,
        remember: bool = False,
    ) -> None:
        self._old, self._new, self._symbols = old, new, symbols
        self._count, self._acoustic_scale = count, inverse_scale(lm_weight)
        self._remember = remember
        self._changes: dict[Words, float] = {}
        self._ignored = cache(lambda word: new.ignores(symbols.symbol(word)))
        self._lacked = cache(lambda word: new.lacks(symbols.symbol(word)))

    def shortlist(self, lattice: Lattice) -> dict[Words, Lattice]:
        """Each word sequence's best path."""
        _check_old_model(lattice, self._old, self._symbols)
        require_sorted(lattice)
        weighted = lattice.copy()
        scale(weighted, 1, self._acoustic_scale)
        paths = best_paths(weighted, self._count, distinct=True).through(lattice)
        return {tuple(paths.words(rank)): paths.linear(rank) for rank in range(len(paths))}

    def __call__(self, shortlists: Sequence[dict[Words, Lattice]], weight: float) -> list[Swapped]:
        """Several utterances at once, to fill the model's batches."""
        if not self._remember:
            self._changes.clear()
        listed = dict.fromkeys(words for shortlist in shortlists for words in shortlist)
        if unscored := [words for words in listed if words not in self._changes]:
            spelled = [list(map(self._symbols.symbol, words)) for words in unscored]
            for words, score in zip(unscored, self._new.score_batch(spelled), strict=True):
                self._changes[words] = self._old_score(words) - score
        return [self._rescored(shortlist, weight) for shortlist in shortlists]

    def _old_score(self, words: Words) -> float:
        """What the new model does not read keeps its old cost; otherwise it would be free."""
        score = self._old.log_probability([word for word in words if not self._ignored(word)])
        return score if score > -math.inf else self._old.log_probability(words)

    def _rescored(self, shortlist: dict[Words, Lattice], weight: float) -> Swapped:
        kept = []
        for words, path in shortlist.items():
            if math.isfinite(self._changes[words]):
                add_to_finals(path, weight * self._changes[words])
                kept.append(path)
        used = [word for words in shortlist for word in words]
        return Swapped(determinize(join(kept)), Counter(filter(self._lacked, used)), len(used))
