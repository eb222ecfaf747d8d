"""Linear mixtures of models, and their weights: as given, or fitted to a text."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lm.composite import mixture
from kaldi_py.lm.interfaces import PrefixModel, Words, log_sum
from kaldi_py.lm.ngram import NgramModel
from kaldi_py.lm.queries import SpelledNgrams

_MOST_ROUNDS, _TOLERANCE, _DECIMALS = 1000, 1e-6, 4
_BATCH_SENTENCES = 200

Mixable = NgramModel | PrefixModel


class _PrefixMixture(PrefixModel):
    """Mixes n-grams, at a `share`, into a model that is searched. A prefix has one of each."""

    def __init__(self, model: PrefixModel, ngrams: SpelledNgrams, share: float) -> None:
        self.name, self.capacity = f"{model.name} + {ngrams.name}", model.capacity
        self._model, self._ngrams = model, ngrams
        self._log_shares = math.log1p(-share), math.log(share)

    def _mixed(self, own: Iterable[float], ngrams: Iterable[float]) -> list[float]:
        first, second = self._log_shares
        return [log_sum([first + a, second + b]) for a, b in zip(own, ngrams, strict=True)]

    def ignores(self, word: str) -> bool:
        return self._model.ignores(word)

    def lacks(self, word: str) -> bool:
        return self._model.lacks(word) and self._ngrams.lacks(word)

    def start(self, contexts: Sequence[Words]) -> list[Any]:
        return list(zip(self._model.start(contexts), self._ngrams.start(contexts), strict=True))

    def extend(self, prefixes: Sequence[Any], words: Words) -> tuple[list[Any], list[float]]:
        own, own_scores = self._model.extend([pair[0] for pair in prefixes], words)
        others, scores = self._ngrams.extend([pair[1] for pair in prefixes], words)
        return list(zip(own, others, strict=True)), self._mixed(own_scores, scores)

    def end(self, prefixes: Sequence[Any]) -> list[float]:
        own = self._model.end([pair[0] for pair in prefixes])
        return self._mixed(own, self._ngrams.end([pair[1] for pair in prefixes]))

    def estimate(
        self, prefixes: Sequence[Any], choices: Sequence[Words]
    ) -> list[list[float]] | None:
        own = self._model.estimate([pair[0] for pair in prefixes], choices)
        if own is None:
            return None
        others = self._ngrams.estimate([pair[1] for pair in prefixes], choices)
        return list(map(self._mixed, own, others, strict=True))


def mix_models(
    first: Mixable, others: Sequence[NgramModel], weights: Sequence[float], symbols: SymbolTable
) -> Mixable:
    """The model that gives each word the weighted mean of the models' probabilities."""
    if isinstance(first, NgramModel):
        return mixture([first, *others], weights)
    if weights[0] >= 1:
        return first
    ngrams = SpelledNgrams(mixture(others, weights[1:]), symbols)
    return _PrefixMixture(first, ngrams, 1 - weights[0]) if 1 - weights[0] < 1 else ngrams


def mixture_weights(count: int, given: Sequence[float] | None) -> tuple[float, ...]:
    """Weights for `count` models that sum to 1. If one is missing, the first model has the rest."""
    weights = [1.0] * count if given is None else list(given)
    if len(weights) == count - 1:
        weights.insert(0, round(1 - math.fsum(weights), 12))
    if len(weights) != count or not 0 < sum(weights) < math.inf or min(weights) < 0:
        raise KaldiPyError(
            f"{option('mix_weights')} takes {count} numbers from 0 up, the new LM's first; or "
            f"one for each {option('mix')}, which add up to at most 1"
        )
    total = math.fsum(weights)
    return tuple(weights if math.isclose(total, 1) else [weight / total for weight in weights])


def _word_scores(model: PrefixModel, sentences: list[list[str]]) -> Iterator[tuple[str, float]]:
    """Each word with its score, in an order of its own. A sentence's end is the empty word."""
    for first in range(0, len(sentences), _BATCH_SENTENCES):
        rests = sentences[first : first + _BATCH_SENTENCES]
        prefixes = model.start([()] * len(rests))
        while rests:
            pairs = list(zip(prefixes, rests, strict=True))
            yield from (("", score) for score in model.end([p for p, rest in pairs if not rest]))
            words = [rest[0] for rest in rests if rest]
            prefixes, scores = model.extend([p for p, rest in pairs if rest], words)
            yield from zip(words, scores, strict=True)
            rests = [rest[1:] for rest in rests if rest]


def fit_weights(
    models: Sequence[Mixable], symbols: SymbolTable, sentences: Iterable[Sequence[str]]
) -> tuple[float, ...]:
    """The weights that give the sentences the lowest perplexity, by expectation maximisation.

    Words outside the table are left out, since no lattice can hold them.
    """
    import numpy as np

    spelled = [SpelledNgrams(m, symbols) if isinstance(m, NgramModel) else m for m in models]
    read = [[word for word in words if not spelled[0].ignores(word)] for words in sentences]
    ids = symbols.ids()
    if not any(word in ids for words in read for word in words):
        raise KaldiPyError(f"no word of the references is in {symbols.name}")
    scores = [[s for word, s in _word_scores(m, read) if word in ids or not word] for m in spelled]
    probabilities = np.exp(scores).T
    probabilities = probabilities[probabilities.sum(axis=1) > 0]
    weights = np.full(len(models), 1 / len(models))
    for _ in range(_MOST_ROUNDS):
        shares = probabilities * weights
        earlier, weights = weights, (shares / shares.sum(axis=1, keepdims=True)).mean(axis=0)
        if abs(weights - earlier).max() < _TOLERANCE:
            break
    # No model drops out, since it may be the only one with a word that this text lacks.
    rounded = np.maximum(weights.round(_DECIMALS), 10**-_DECIMALS)
    return mixture_weights(len(models), rounded.tolist())
