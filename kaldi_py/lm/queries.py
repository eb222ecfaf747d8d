"""An n-gram model that is asked about words by their spelling."""

from __future__ import annotations

from collections.abc import Sequence

from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.lm.composite import Cursor, WordIds
from kaldi_py.lm.interfaces import PrefixModel, Words
from kaldi_py.lm.ngram import NgramModel

_NO_SUCH_WORD = 2**31 - 1


class SpelledNgrams(PrefixModel):
    """A word that the model lacks scores as its `<unk>`, or else minus infinity."""

    def __init__(self, model: NgramModel, symbols: SymbolTable) -> None:
        self.name = model.name
        self._cursor, self._ids = Cursor(model), WordIds(symbols)

    def __contains__(self, word: str) -> bool:
        return self._cursor.knows(self._id(word))

    def _id(self, word: str) -> int:
        return self._ids.get(word) or _NO_SUCH_WORD

    def lacks(self, word: str) -> bool:
        return word not in self

    def word_scores(self, sentence: str | Words) -> list[float]:
        """The natural-log probability of each word after those before it, and then of the end."""
        (context, start_cost), costs = self._cursor.begin(), []
        for word in sentence.split() if isinstance(sentence, str) else sentence:
            context, cost = self._cursor.advance(context, self._id(word))
            costs.append(cost)
        costs.append(self._cursor.end(context))
        costs[0] += start_cost
        return [-cost for cost in costs]

    def score(self, sentence: str | Words) -> float:
        """The natural-log probability of a whole sentence, with its end."""
        return sum(self.word_scores(sentence))

    def start(self, contexts: Sequence[Words]) -> list[tuple[int, float]]:
        """A sentence starts afresh, whatever was said before. A prefix is a context of the model,
        and a cost that is yet to be charged."""
        return [self._cursor.begin()] * len(contexts)

    def extend(
        self, prefixes: Sequence[tuple[int, float]], words: Words
    ) -> tuple[list[tuple[int, float]], list[float]]:
        extended, scores = [], []
        for (context, owed), word in zip(prefixes, words, strict=True):
            context, cost = self._cursor.advance(context, self._id(word))
            extended.append((context, 0.0))
            scores.append(-cost - owed)
        return extended, scores

    def end(self, prefixes: Sequence[tuple[int, float]]) -> list[float]:
        return [-self._cursor.end(context) - owed for context, owed in prefixes]

    def estimate(
        self, prefixes: Sequence[tuple[int, float]], choices: Sequence[Words]
    ) -> list[list[float]]:
        pairs = zip(prefixes, choices, strict=True)
        return [self.extend([prefix] * len(words), words)[1] for prefix, words in pairs]
