"""Whisper's text normalisers, from the whisper-normalizer package, as the leaderboards use them.

The package makes some sixty passes over each sentence. But most words come out the same wherever
they stand, so it is asked once for each of those, and once for each distinct run of the others.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

from kaldi_py.errors import KaldiPyError, printable

# A word's reach. One that stands ALONE depends on no neighbour; a NEAR one depends on those in its
# run, which takes in the BORDERING words beside it; a FAR one may change its whole sentence.
_ALONE, _NEAR, _BORDERING, _FAR = "anbf"
_RUN = re.compile("(?<!b)b*n[nb]*")
# Stands for a neighbour that is no part of the run. The normalisers leave private use alone.
_STAND_IN = "\uf8ff"

_TAG = re.compile(r"<[^<>\[\]()]*>|\[[^<>\[\]()]*\]")
_UNBOUNDED = re.compile(rf"[<>\[\]()\s{_STAND_IN}]")
_NUMERIC = re.compile(r"[\d%$¢€£]|\.\.")
_LETTERS = re.compile("[a-z]+")
# The words of the rules that span two or more, beyond those that make numbers.
_SPANNING = {"half", "been", "gone", "done", "got", "s", "st", "nd", "rd", "th"}
_BESIDE_NUMBERS = {"and", "a"}

_MOST_REMEMBERED = 100_000
_known: dict[str, WhisperNormaliser] = {}


@cache
def plain_normaliser(name: str) -> Callable[[str], str]:
    """The package's own function of a sentence."""
    if name == "whisper-basic":
        from whisper_normalizer.basic import BasicTextNormalizer

        return BasicTextNormalizer()
    from whisper_normalizer.english import EnglishTextNormalizer

    # By default the package adds rules to OpenAI's, with which no published figure was made.
    return EnglishTextNormalizer(compat="whisper")


def normaliser_for(name: str, words: Iterable[str]) -> WhisperNormaliser:
    """Return a normaliser that knows the words, and those of earlier calls while they are few."""
    if name not in _known or _known[name].size > _MOST_REMEMBERED:
        _known[name] = WhisperNormaliser(name)
    normaliser = _known[name]
    normaliser.learn(words)
    return normaliser


class WhisperNormaliser:
    """Gives the words that `plain_normaliser` gives, for sentences of words that it has learnt."""

    def __init__(self, name: str) -> None:
        self._plain = plain = plain_normaliser(name)
        numbers = getattr(plain, "standardize_numbers", None)
        self._near_words = (numbers.words | _SPANNING) - _BESIDE_NUMBERS if numbers else set()
        self._filler = re.compile(getattr(plain, "ignore_patterns", ""))
        self._runs: dict[str, str] = {}
        self._reach: dict[str, str] = {}
        self._result: dict[str, str] = {}

    @property
    def size(self) -> int:
        return len(self._reach) + len(self._runs)

    def learn(self, words: Iterable[str]) -> None:
        """A word's reach is stored last, so that other threads never see half of what it needs."""
        reach = {word: self._evident_reach(word) for word in words if word not in self._reach}
        if unsure := [word for word in reach if reach[word] == _ALONE]:
            results = self._call(f" {_STAND_IN} ".join(["", *unsure, ""])).split(_STAND_IN)[1:-1]
            self._result.update(zip(unsure, map(str.strip, results), strict=True))
        for word in unsure if self._near_words else ():
            reach[word] = self._english_reach(word, self._result[word])
        self._reach.update(reach)

    def _call(self, text: str) -> str:
        try:
            return self._plain(text)
        except ValueError, AssertionError, TypeError:
            raise KaldiPyError(f"Whisper's normaliser fails on '{printable(text)}'") from None

    def _evident_reach(self, word: str) -> str:
        if word.isascii() and word.isalpha():
            return _ALONE
        if _TAG.fullmatch(word) and _STAND_IN not in word:
            return _NEAR
        if _UNBOUNDED.search(word):
            return _FAR
        if not self._near_words:
            return _ALONE
        # An apostrophe that opens a word joins it to the word before.
        if "'" in word and self._filler.sub("", word.lower()).startswith("'"):
            return _FAR
        decomposed = unicodedata.normalize("NFKD", word)
        is_numeric = _NUMERIC.search(decomposed) or decomposed.count(".") != word.count(".")
        return _NEAR if is_numeric else _ALONE

    def _english_reach(self, word: str, result: str) -> str:
        written = _LETTERS.findall(unicodedata.normalize("NFKD", word.lower()))
        # What follows an apostrophe is spelled out, so the `s` of `it's` is not left to stand.
        parts = {*result.split(), *(written[:-1] if word.lower().endswith("'s") else written)}
        if not result.replace(" ", "").isalpha() or not parts.isdisjoint(self._near_words):
            return _NEAR
        return _BORDERING if "'" in word or not parts.isdisjoint(_BESIDE_NUMBERS) else _ALONE

    def __call__(self, sentence: str) -> str:
        """The sentence has single spaces between its words."""
        words = sentence.split(" ") if sentence else []
        reaches = "".join(map(self._reach.__getitem__, words))
        if _FAR in reaches:
            return self._call(sentence)
        result = self._result.__getitem__
        parts: list[str] = []
        done = 0
        for match in _RUN.finditer(reaches) if _NEAR in reaches else ():
            start, end = match.span()
            parts += map(result, words[done:start])
            before, after = [_STAND_IN] * (start > 0), [_STAND_IN] * (end < len(words))
            run = " ".join(before + words[start:end] + after)
            if run not in self._runs:
                self._runs[run] = self._call(run).replace(_STAND_IN, "")
            parts.append(self._runs[run])
            done = end
        parts += map(result, words[done:])
        return " ".join(parts)
