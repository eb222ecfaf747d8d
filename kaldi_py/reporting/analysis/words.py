"""Errors by word: confusions, keywords, and words that the recogniser cannot write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from heapq import nsmallest
from typing import Any

from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.alignment_text import pair_counts
from kaldi_py.metrics.counts import percent
from kaldi_py.reporting.analysis.utterances import Utterance, spelled

LISTED = 100
_KINDS = "substitutions", "deletions", "insertions"


@dataclass(frozen=True)
class Mistake:
    """A gap is empty. `out_of` counts the reference word, or an inserted one in the hypotheses."""

    reference: str
    hypothesis: str
    count: int
    out_of: int


class WordCounts:
    """How often each word was spoken and written, and each wrong pair."""

    def __init__(self, alignment: Alignment) -> None:
        self.spoken: Counter[str] = Counter()
        self.written: Counter[str] = Counter()
        # By kind, in a form that sorts the commonest first.
        self._wrong: dict[str, list[tuple[int, str, str]]] = {kind: [] for kind in _KINDS}
        spell = cache(spelled)
        for reference, hypothesis, count in pair_counts(alignment):
            said, heard = spell(reference), spell(hypothesis)
            self.spoken[said] += count
            self.written[heard] += count
            if reference != hypothesis:
                self._wrong[_KINDS[2 if not said else not heard]].append((-count, said, heard))
        del self.spoken[""], self.written[""]

    def commonest(self) -> dict[str, list[Mistake]]:
        return {
            kind: [
                Mistake(said, heard, -negated, self.spoken[said] if said else self.written[heard])
                for negated, said, heard in nsmallest(LISTED, pairs)
            ]
            for kind, pairs in self._wrong.items()
        }


@dataclass(frozen=True)
class Keyword:
    """`keyword` is in the report's units, with spaces between them. `text` is as it was given."""

    keyword: str
    spoken: int
    written: int
    correct: int
    precision: float
    recall: float
    text: str

    @classmethod
    def of(cls, keyword: str, text: str, spoken: int, written: int, correct: int) -> Keyword:
        rates = percent(correct, written), percent(correct, spoken)
        return cls(keyword, spoken, written, correct, *rates, text)


@dataclass(frozen=True)
class Keywords:
    total: Keyword
    # The most often missed first.
    each: list[Keyword]
    # The keys of the utterances in which one is missed.
    missed_in: list[str] = field(repr=False)


# A level for each unit of a keyword. The empty unit leads to the keyword that ends there.
_Trie = dict[str, Any]


def _occurrences(units: list[str], trie: _Trie) -> Iterator[tuple[int, int, str]]:
    """The first place, the length and the name of each keyword among `units`."""
    for start, unit in enumerate(units):
        node, end = trie.get(unit), start + 1
        while node:
            if "" in node:
                yield start, end - start, node[""]
            node = node.get(units[end]) if end < len(units) else None
            end += 1


def keyword_scores(utterances: Sequence[Utterance], keywords: Mapping[str, str]) -> Keywords:
    """`keywords` maps each one's units to its text.

    A keyword of several units is correct only if all are, with nothing inserted between.
    """
    trie: _Trie = {}
    for name in keywords:
        node = trie
        for unit in name.split(" "):
            node = node.setdefault(unit, {})
        node[""] = name
    spoken, written, correct = Counter[str](), Counter[str](), Counter[str]()
    missed_in = {}
    for utterance in utterances:
        written.update([name for _, _, name in _occurrences(utterance.hypothesis, trie)])
        if found := list(_occurrences(utterance.reference, trie)):
            step_of_word = [step for step, letter in enumerate(utterance.steps) if letter != "I"]
            for start, length, name in found:
                spoken[name] += 1
                if utterance.steps.startswith("C" * length, step_of_word[start]):
                    correct[name] += 1
                else:
                    missed_in[utterance.key] = True
    each = [Keyword.of(n, text, spoken[n], written[n], correct[n]) for n, text in keywords.items()]
    each.sort(key=lambda keyword: (keyword.correct - keyword.spoken, -keyword.written))
    total = Keyword.of("", "", spoken.total(), written.total(), correct.total())
    return Keywords(total, each, list(missed_in))


@dataclass(frozen=True)
class UnknownWord:
    word: str
    count: int
    # The stretch of errors around it, most often; empty if the word was dropped.
    heard_as: str


@dataclass(frozen=True)
class OutOfVocabulary:
    """`errors` counts every stretch of errors that holds such a word, neighbours included."""

    count: int
    distinct: int
    errors: int
    commonest: list[UnknownWord]
    # The keys of the utterances that hold one.
    found_in: list[str] = field(repr=False)


def out_of_vocabulary(utterances: Sequence[Utterance], lacking: Collection[str]) -> OutOfVocabulary:
    """`lacking` are the reference words that the lexicon does not have."""
    heard_as: dict[str, Counter[str]] = {}
    errors, found_in = 0, {}
    for utterance in utterances if lacking else ():
        shift = 0
        for start, end, size, surplus in utterance.stretches():
            if unknown := [word for word in utterance.reference[start:end] if word in lacking]:
                errors += size
                found_in[utterance.key] = True
                heard = _shortened(utterance.hypothesis, start + shift, end + shift + surplus)
                for word in unknown:
                    heard_as.setdefault(word, Counter())[heard] += 1
            shift += surplus
    words = [
        UnknownWord(word, heard.total(), min(heard, key=lambda text: (-heard[text], len(text))))
        for word, heard in heard_as.items()
    ]
    words.sort(key=lambda word: (-word.count, word.word))
    count = sum(word.count for word in words)
    return OutOfVocabulary(count, len(words), errors, words[:LISTED], list(found_in))


def _shortened(words: list[str], start: int, end: int, most: int = 5) -> str:
    return " ".join(words[start : min(end, start + most)]) + (" …" if end > start + most else "")
