"""A causal network as a model of spoken words, which have neither capitals nor punctuation.

The network has learnt both, so it is left to restore them. Each word is written in the way that
seems likeliest after the text so far: in any case, and perhaps after a punctuation mark.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.lm.interfaces import PrefixModel, Words, log_sum
from kaldi_py.lm.neural import written
from kaldi_py.lm.neural.libraries import torch
from kaldi_py.lm.neural.pretrained import first_line, load_pretrained
from kaldi_py.lm.neural.token_tree import Token
from kaldi_py.text.tags import is_unwritten

# What each token of a word after its first is guessed to score. The search wants a hopeful guess.
# Among the ways to write one word, one in more pieces is seldom the usual way.
_HOPED_TOKEN_SCORE, _FEARED_TOKEN_SCORE = -1.0, -4.0
# Looking beyond a punctuation mark takes a pass, so it must have at least this score.
_LIKELY_MARK = math.log(0.2)
# Text without spaces is tokenised afresh as it grows, in stretches of about this many characters.
_LONGEST_STRETCH = 200
# The keys and values of the words under way should fit in this, at about four tokens a word.
_CACHE_BYTES = 1 << 30


class _Stretch(NamedTuple):
    """A text since its last space or mark. A further word can change only these tokens.

    Until its first word `text` is empty, and `before` has the preceding character, if any.
    """

    text: str
    ids: tuple[int, ...]
    opens_text: bool
    before: str = ""


@dataclass(slots=True, eq=False)
class _Prefix:
    """`tokens` has the one before the stretch and then its own, whose scores are in `scores`.
    `ways` has the best way to write each word that has been tried next."""

    stretch: _Stretch
    tokens: tuple[Token, ...]
    scores: tuple[float, ...] = ()
    ways: dict[str, _Way] = field(default_factory=dict)


class _Way(NamedTuple):
    """A way to write a word. `ids` follow the `tokens` and `scores` that stand. `head_start` is the
    score of a mark before the word, less that of the tokens which the word changes."""

    stretch: _Stretch
    tokens: tuple[Token, ...]
    scores: tuple[float, ...]
    ids: tuple[int, ...]
    head_start: float

    def guess(self, later_score: float = _FEARED_TOKEN_SCORE) -> float:
        """Only the first token is scored, which takes no further pass."""
        if not self.ids:
            return self.head_start
        first = self.tokens[-1].scores[self.ids[0]]
        return self.head_start + first + later_score * (len(self.ids) - 1)


class NeuralModel(PrefixModel):
    """A Hugging Face causal model, by folder or name.

    With `keep_case` it reads the words just as they are. If they are `cased` already, only
    punctuation is restored.
    """

    def __init__(
        self, name: str, device: str | None = None, keep_case: bool = False, cased: bool = False
    ) -> None:
        self.name, self._keep_case, self._cased = name, keep_case, cased or keep_case
        self.network, self.tokenizer, self.tree, end = load_pretrained(name, device)
        self.capacity = min(self.capacity, _CACHE_BYTES // (4 * self.tree.bytes_per_token() + 1))
        self._encode = lru_cache(1 << 16)(self._tokenise)
        self._grown = lru_cache(1 << 16)(self._grow)
        marks = "" if keep_case else written.STOPS + written.PAUSES
        encoded = ((self._encode(mark, False), mark) for mark in marks)
        unknown = (self.tokenizer.unk_token_id,)
        self._marks = {ids[0]: mark for ids, mark in encoded if len(ids) == 1 and ids != unknown}
        self._ends = [end, *(token for token, mark in self._marks.items() if mark in written.STOPS)]

    def ignores(self, word: str) -> bool:
        return is_unwritten(word)

    def lacks(self, word: str) -> bool:
        unknown = self.tokenizer.unk_token_id
        return all(unknown in self._encode(form) for form in written.cases(word, self._cased))

    def start(self, contexts: Sequence[Words]) -> list[_Prefix]:
        prefixes = []
        for words in contexts:
            text = written.with_full_stop(written.written_form(words, self._keep_case))
            ids = self._encode(text)[-(self.tree.window // 2) :]
            last = self.tree.after(self.tree.root, ids)
            prefixes.append(_Prefix(_Stretch("", (), not text, text[-1:]), (last,)))
        return prefixes

    def estimate(self, prefixes: Sequence[_Prefix], choices: Sequence[Words]) -> list[list[float]]:
        asked = list(zip(prefixes, choices, strict=True))
        self._choose_ways(asked)
        return [[each.ways[w].guess(_HOPED_TOKEN_SCORE) for w in words] for each, words in asked]

    def extend(
        self, prefixes: Sequence[_Prefix], words: Words
    ) -> tuple[list[_Prefix], list[float]]:
        asked = list(zip(prefixes, words, strict=True))
        self._choose_ways([(prefix, [word]) for prefix, word in asked if word not in prefix.ways])
        ways = [prefix.ways[word] for prefix, word in asked]
        paths = [[way.tokens[-1]] for way in ways]
        for way, path in zip(ways, paths, strict=True):
            for token in way.ids:
                path.append(self.tree.after(path[-1], [token]))
        steps = [[*zip(path, way.ids, strict=False)] for way, path in zip(ways, paths, strict=True)]
        self._predict((token, [following]) for row in steps for token, following in row)
        extended, totals = [], []
        for way, path, row in zip(ways, paths, steps, strict=True):
            scores = [token.scores[following] for token, following in row]
            extended.append(_Prefix(way.stretch, (*way.tokens, *path[1:]), (*way.scores, *scores)))
            totals.append(way.head_start + sum(scores))
        return extended, totals

    def end(self, prefixes: Sequence[_Prefix]) -> list[float]:
        """A sentence ends with the text, or with a full stop or its like."""
        lasts = [prefix.tokens[-1] for prefix in prefixes]
        self._predict((token, self._ends) for token in lasts)
        return [log_sum([token.scores[end] for end in self._ends]) for token in lasts]

    def _choose_ways(self, asked: Sequence[tuple[_Prefix, Words]]) -> None:
        rows = [[self._ways(prefix, word) for word in words] for prefix, words in asked]
        marks = [(prefix.tokens[-1], [*self._ends, *self._marks]) for prefix, _ in asked]
        self._predict([*_first_tokens(rows), *marks])
        paused = [self._after_mark(prefix, words) for prefix, words in asked]
        self._predict(_first_tokens(paused))
        for (prefix, words), *both in zip(asked, rows, paused, strict=True):
            for word, plain, punctuated in zip(words, *both, strict=True):
                prefix.ways[word] = max(plain + punctuated, key=_Way.guess)

    def _after_mark(self, prefix: _Prefix, words: Words) -> list[list[_Way]]:
        """Each word's ways after the likeliest mark, which has the probability of them all."""
        last = prefix.tokens[-1]
        if prefix.stretch.text and self._marks:
            score = log_sum([last.scores[mark] for mark in self._marks])
            if score >= _LIKELY_MARK:
                mark = max(self._marks, key=last.scores.__getitem__)
                stretch = _Stretch("", (), False, self._marks[mark])
                paused = _Prefix(stretch, (self.tree.after(last, [mark]),))
                return [self._ways(paused, word, score) for word in words]
        return [[] for _ in words]

    def _predict(self, steps: Iterable[tuple[Token, Iterable[int]]]) -> None:
        wanted: dict[Token, set[int]] = defaultdict(set)
        for token, following in steps:
            wanted[token].update(following)
        try:
            self.tree.predict(wanted)
        except torch.cuda.OutOfMemoryError as error:
            raise KaldiPyError(
                f"{self.name} does not fit on its device; lower {option('effort')}, or choose "
                f"another {option('device')}: {first_line(error)}"
            ) from None

    def _ways(self, prefix: _Prefix, word: str, head_start: float = 0.0) -> list[_Way]:
        earlier, tokens, scores = prefix.stretch, prefix.tokens, prefix.scores
        space = written.gap(earlier.text, word)
        if space or len(earlier.text) > _LONGEST_STRETCH:
            earlier, tokens, scores = _Stretch("", (), False, space), tokens[-1:], ()
        return [
            _Way(
                stretch,
                tokens[: shared + 1],
                scores[:shared],
                stretch.ids[shared:],
                head_start - sum(scores[shared:]),
            )
            for stretch, shared in self._grown(earlier, word)
        ]

    def _grow(self, stretch: _Stretch, word: str) -> list[tuple[_Stretch, int]]:
        """For each case of a word, the stretch with it, and how many of its tokens stand."""
        forms = written.cases(word, self._cased)
        opens_sentence = stretch.opens_text or stretch.before in [*written.STOPS]
        if opens_sentence and self._cased and not (self._keep_case or stretch.text):
            forms.append(written.capitalised(word))
        grown = {}
        for form in forms:
            text = stretch.text + written.gap(stretch.before, form) + form
            ids = self._encode(text, stretch.opens_text)
            same = takewhile(lambda pair: pair[0] == pair[1], zip(ids, stretch.ids, strict=False))
            # A tokenizer that ignores case gives the forms one set of ids.
            grown[ids] = _Stretch(text, ids, stretch.opens_text), len(list(same))
        return list(grown.values())

    def _tokenise(self, text: str, opens_text: bool = True) -> tuple[int, ...]:
        """Many tokenizers treat a text's beginning apart, so the rest gets a word before it."""
        if not opens_text:
            return self._encode("a" + text)[len(self._encode("a")) :]
        if any("\udc80" <= character <= "\udcff" for character in text):
            raise KaldiPyError(f"{self.name} reads only UTF-8 words, unlike '{printable(text)}'")
        return tuple(self.tokenizer.encode(text, add_special_tokens=False))


def _first_tokens(rows: list[list[list[_Way]]]) -> Iterable[tuple[Token, Iterable[int]]]:
    return ((way.tokens[-1], way.ids[:1]) for row in rows for ways in row for way in ways)
