"""Errors by word: confusions, keywords, and words that the recogniser cannot write."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from kaldi_py.metrics.alignment import Alignment
from kaldi_py.metrics.alignment_text import pair_counts
from kaldi_py.metrics.counts import percent
from kaldi_py.reporting.analysis.utterances import Utterance, spelled

LISTED = 100


@dataclass(frozen=True)
class Mistake:
    """A gap is empty. `out_of` counts the reference word, or an inserted one in the hypotheses."""

    reference: str
    hypothesis: str
    count: int
    out_of: int


class WordCounts:
    """How often each word was spoken and written, and each wrong pair, commonest first."""

    def __init__(self, alignment: Alignment) -> None:
        self.spoken: Counter[str] = Counter()
        self.written: Counter[str] = Counter()
        wrong = []
        for *pair, count in pair_counts(alignment):
            reference, hypothesis = map(spelled, pair)
            self.spoken[reference] += count
            self.written[hypothesis] += count
            if pair[0] != pair[1]:
                wrong.append((reference, hypothesis, count))
        del self.spoken[""], self.written[""]
        self.mistakes = [
            Mistake(said, heard, count, self.spoken[said] if said else self.written[heard])
            for said, heard, count in sorted(wrong, key=lambda pair: (-pair[2], pair))
        ]

    def commonest(self) -> dict[str, list[Mistake]]:
        return {
            "substitutions": [m for m in self.mistakes if m.reference and m.hypothesis][:LISTED],
            "deletions": [m for m in self.mistakes if not m.hypothesis][:LISTED],
            "insertions": [m for m in self.mistakes if not m.reference][:LISTED],
        }


@dataclass(frozen=True)
class Keyword:
    keyword: str
    spoken: int
    written: int
    correct: int
    precision: float
    recall: float

    @classmethod
    def of(cls, keyword: str, spoken: int, written: int, correct: int) -> Keyword:
        rates = percent(correct, written), percent(correct, spoken)
        return cls(keyword, spoken, written, correct, *rates)


@dataclass(frozen=True)
class Keywords:
    total: Keyword
    # The most often missed first.
    each: list[Keyword]


def _occurrences(words: list[str], phrases: dict[str, list[list[str]]]) -> list[tuple[int, str]]:
    """`phrases` are filed under their first word."""
    return [
        (start, " ".join(phrase))
        for start, word in enumerate(words)
        for phrase in phrases.get(word, ())
        if words[start : start + len(phrase)] == phrase
    ]


def keyword_scores(utterances: Sequence[Utterance], keywords: Iterable[list[str]]) -> Keywords:
    """A keyword of several units is correct only if all are, with nothing inserted between."""
    by_name = {" ".join(phrase): phrase for phrase in keywords}
    by_first_word: dict[str, list[list[str]]] = {}
    for phrase in by_name.values():
        by_first_word.setdefault(phrase[0], []).append(phrase)
    spoken, written, correct = Counter[str](), Counter[str](), Counter[str]()
    for utterance in utterances:
        written.update(name for _, name in _occurrences(utterance.hypothesis, by_first_word))
        if found := _occurrences(utterance.reference, by_first_word):
            step_of_word = [step for step, letter in enumerate(utterance.steps) if letter != "I"]
            for start, name in found:
                spoken[name] += 1
                right = "C" * len(by_name[name])
                correct[name] += utterance.steps.startswith(right, step_of_word[start])
    each = [Keyword.of(name, spoken[name], written[name], correct[name]) for name in by_name]
    each.sort(key=lambda keyword: (keyword.correct - keyword.spoken, -keyword.written))
    return Keywords(Keyword.of("", spoken.total(), written.total(), correct.total()), each)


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


def out_of_vocabulary(utterances: Sequence[Utterance], lexicon: Collection[str]) -> OutOfVocabulary:
    heard_as: dict[str, Counter[str]] = {}
    errors = 0
    for utterance in utterances:
        shift = 0
        for start, end, size, surplus in utterance.stretches():
            if unknown := [word for word in utterance.reference[start:end] if word not in lexicon]:
                errors += size
                heard = _shortened(utterance.hypothesis, start + shift, end + shift + surplus)
                for word in unknown:
                    heard_as.setdefault(word, Counter())[heard] += 1
            shift += surplus
    words = [
        UnknownWord(word, heard.total(), min(heard, key=lambda text: (-heard[text], len(text))))
        for word, heard in heard_as.items()
    ]
    words.sort(key=lambda word: (-word.count, word.word))
    return OutOfVocabulary(sum(word.count for word in words), len(words), errors, words[:LISTED])


def _shortened(words: list[str], start: int, end: int, most: int = 5) -> str:
    return " ".join(words[start : min(end, start + most)]) + (" …" if end > start + most else "")
