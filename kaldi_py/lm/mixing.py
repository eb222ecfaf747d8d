"""The weights at which n-gram models are mixed: as given, or fitted to a text."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from kaldi_py.errors import KaldiPyError, option
from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lm.ngram import NgramModel
from kaldi_py.lm.queries import SpelledNgrams

_MOST_ROUNDS, _TOLERANCE, _DECIMALS = 1000, 1e-6, 4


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


def fit_weights(
    models: Sequence[NgramModel], symbols: SymbolTable, sentences: Iterable[Sequence[str]]
) -> tuple[float, ...]:
    """The weights that give the sentences the lowest perplexity, by expectation maximisation.

    Words outside the table are left out, since no lattice can hold them.
    """
    import numpy as np

    sentences, ids = list(sentences), symbols.ids()
    counted = [word in ids for words in sentences for word in words]
    if not any(counted):
        raise KaldiPyError(f"no word of the references is in {symbols.name}")
    scores = []
    for model in models:
        by_sentence = list(map(SpelledNgrams(model, symbols).word_scores, sentences))
        of_words = np.array([score for row in by_sentence for score in row[:-1]])
        scores.append([*of_words[counted], *(row[-1] for row in by_sentence)])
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
