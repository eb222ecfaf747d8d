"""The models that read words by their spelling: whole sentences, or prefixes word by word.

All scores are natural-log probabilities, and minus infinity rules a word or sentence out.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

Words = Sequence[str]


def log_sum(scores: Sequence[float]) -> float:
    """The score of the summed probabilities."""
    top = max(scores)
    return top + math.log(sum(math.exp(s - top) for s in scores)) if top > -math.inf else top


class SentenceModel(ABC):
    """Scores whole sentences. `capacity` is how many words of speech it can have under way."""

    name: str
    capacity = 4000

    @abstractmethod
    def score_batch(
        self, sentences: Sequence[Words], contexts: Sequence[Words] | None = None
    ) -> list[float]:
        """Each sentence's score, with its end. A context is the words said before a sentence."""

    def ignores(self, word: str) -> bool:
        """Whether the word is left out of what the model reads."""
        return False

    def lacks(self, word: str) -> bool:
        return False


class PrefixModel(SentenceModel):
    """Scores many prefixes at once, a word at a time, so that a search can steer it.

    A prefix is any object that the model likes. It may be extended several times, so it must
    never change.
    """

    @abstractmethod
    def start(self, contexts: Sequence[Words]) -> list[Any]:
        """The empty prefix of a sentence that follows each context."""

    @abstractmethod
    def extend(self, prefixes: Sequence[Any], words: Words) -> tuple[list[Any], list[float]]:
        """Each prefix with its word added, and that word's score."""

    @abstractmethod
    def end(self, prefixes: Sequence[Any]) -> list[float]:
        """The score of the sentence's ending after each prefix."""

    def estimate(
        self, prefixes: Sequence[Any], choices: Sequence[Words]
    ) -> list[list[float]] | None:
        """A cheap guess at the score of each word that may follow each prefix, if there is one."""
        return None

    def score_batch(
        self, sentences: Sequence[Words], contexts: Sequence[Words] | None = None
    ) -> list[float]:
        """A prefix that sentences share is scored once."""
        read = [tuple(word for word in words if not self.ignores(word)) for words in sentences]
        said = [tuple(words) for words in contexts or [()] * len(read)]
        distinct = list(dict.fromkeys(said))
        prefixes, scores = self.start(distinct), [0.0] * len(distinct)
        first = {context: place for place, context in enumerate(distinct)}
        places = {sentence: first[context] for sentence, context in enumerate(said)}
        totals = [0.0] * len(read)
        for length in range(max(map(len, read), default=-1) + 1):
            ending = [sentence for sentence in places if len(read[sentence]) == length]
            endings = self.end([prefixes[places[sentence]] for sentence in ending])
            for sentence, score in zip(ending, endings, strict=True):
                totals[sentence] = scores[places.pop(sentence)] + score
            steps: dict[tuple[int, str], int] = {}
            for sentence, place in places.items():
                places[sentence] = steps.setdefault((place, read[sentence][length]), len(steps))
            prefixes, added = self.extend([prefixes[p] for p, _ in steps], [w for _, w in steps])
            scores = [scores[place] + score for (place, _), score in zip(steps, added, strict=True)]
        return totals
