"""A causal network as a model of words, which it reads as the tokens of their written form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from kaldi_py.errors import KaldiPyError, option, printable
from kaldi_py.lm.interfaces import PrefixModel, Words
from kaldi_py.lm.neural.libraries import torch
from kaldi_py.lm.neural.pretrained import first_line, load_pretrained
from kaldi_py.lm.neural.token_tree import Token
from kaldi_py.lm.neural.written import gap, with_full_stop, written_form, written_word
from kaldi_py.text.tags import is_unwritten

# What each token of a word after its first is guessed to score.
_LATER_TOKEN_SCORE = -1.0
# Text without spaces is tokenised afresh as it grows, in stretches of about this many characters.
_LONGEST_STRETCH = 200
# The keys and values of the words under way should fit in this, at about four tokens a word.
_CACHE_BYTES = 1 << 30


class _Stretch(NamedTuple):
    """The end of a text, since its last space. A further word can change only these tokens.

    `opens_text` if nothing comes before it. Until the first word, `text` is empty, and `before`
    has the context's last character.
    """

    text: str
    ids: tuple[int, ...]
    opens_text: bool
    before: str = ""


class _Prefix(NamedTuple):
    """`tokens` has the one before the stretch and then its own, whose scores are in `scores`."""

    stretch: _Stretch
    tokens: tuple[Token, ...]
    scores: tuple[float, ...] = ()


class _Continuation(NamedTuple):
    """What stands of a prefix when a word is added, the ids that follow, and the score of the
    tokens that they replace."""

    kept: _Prefix
    ids: tuple[int, ...]
    replaced: float


class NeuralModel(PrefixModel):
    """A Hugging Face causal model, by folder or name. Scores include the end of the text."""

    def __init__(self, name: str, device: str | None = None, keep_case: bool = False) -> None:
        self.name, self.keep_case = name, keep_case
        self.network, self.tokenizer, self.tree, self.end_token = load_pretrained(name, device)
        self.capacity = min(self.capacity, _CACHE_BYTES // (4 * self.tree.bytes_per_token() + 1))
        self._encode = lru_cache(1 << 16)(self._tokenise)
        self._grown = lru_cache(1 << 16)(self._grow)

    def ignores(self, word: str) -> bool:
        return is_unwritten(word)

    def lacks(self, word: str) -> bool:
        unknown = self.tokenizer.unk_token_id
        return unknown in self._encode(written_form([word], self.keep_case))

    def start(self, contexts: Sequence[Words]) -> list[_Prefix]:
        prefixes = []
        for words in contexts:
            text = with_full_stop(written_form(words, self.keep_case))
            ids = self._encode(text)[-(self.tree.window // 2) :]
            last = self.tree.after(self.tree.root, ids)
            prefixes.append(_Prefix(_Stretch("", (), not text, text[-1:]), (last,)))
        return prefixes

    def estimate(self, prefixes: Sequence[_Prefix], choices: Sequence[Words]) -> list[list[float]]:
        """Only a word's first token is scored, which takes no further pass."""
        rows = [
            [self._continue(prefix, word) for word in words]
            for prefix, words in zip(prefixes, choices, strict=True)
        ]
        firsts = [(way.kept.tokens[-1], way.ids[0]) for row in rows for way in row if way.ids]
        self._predict([*firsts, *((prefix.tokens[-1], self.end_token) for prefix in prefixes)])
        return [[_guess(way) for way in row] for row in rows]

    def extend(
        self, prefixes: Sequence[_Prefix], words: Words
    ) -> tuple[list[_Prefix], list[float]]:
        ways = list(map(self._continue, prefixes, words))
        paths = [[way.kept.tokens[-1]] for way in ways]
        for way, path in zip(ways, paths, strict=True):
            for token in way.ids:
                path.append(self.tree.after(path[-1], [token]))
        steps = [[*zip(path, way.ids, strict=False)] for way, path in zip(ways, paths, strict=True)]
        self._predict(step for row in steps for step in row)
        extended, totals = [], []
        for (kept, _, replaced), path, row in zip(ways, paths, steps, strict=True):
            scores = [token.scores[following] for token, following in row]
            tokens = (*kept.tokens, *path[1:])
            extended.append(_Prefix(kept.stretch, tokens, (*kept.scores, *scores)))
            totals.append(sum(scores) - replaced)
        return extended, totals

    def end(self, prefixes: Sequence[_Prefix]) -> list[float]:
        self._predict((prefix.tokens[-1], self.end_token) for prefix in prefixes)
        return [prefix.tokens[-1].scores[self.end_token] for prefix in prefixes]

    def _predict(self, steps: Iterable[tuple[Token, int]]) -> None:
        wanted: dict[Token, set[int]] = defaultdict(set)
        for token, following in steps:
            wanted[token].add(following)
        try:
            self.tree.predict(wanted)
        except torch.cuda.OutOfMemoryError as error:
            raise KaldiPyError(
                f"{self.name} does not fit on its device; lower {option('effort')}, or choose "
                f"another {option('device')}: {first_line(error)}"
            ) from None

    def _continue(self, prefix: _Prefix, word: str) -> _Continuation:
        stretch, shared = self._grown(prefix.stretch, word)
        if shared is None:
            return _Continuation(_Prefix(stretch, prefix.tokens[-1:]), stretch.ids, 0.0)
        kept = _Prefix(stretch, prefix.tokens[: shared + 1], prefix.scores[:shared])
        return _Continuation(kept, stretch.ids[shared:], sum(prefix.scores[shared:]))

    def _grow(self, stretch: _Stretch, word: str) -> tuple[_Stretch, int | None]:
        """The stretch after a word, and how many of its tokens stand, or None for a new one."""
        piece = written_word(word, stretch.text, self.keep_case)
        piece = gap(stretch.before, piece) + piece
        if stretch.text and (piece[0] == " " or len(stretch.text) > _LONGEST_STRETCH):
            return _Stretch(piece, self._encode(piece, False), False), None
        text = stretch.text + piece
        ids = self._encode(text, stretch.opens_text)
        same = takewhile(lambda pair: pair[0] == pair[1], zip(ids, stretch.ids, strict=False))
        return _Stretch(text, ids, stretch.opens_text), len(list(same))

    def _tokenise(self, text: str, opens_text: bool = True) -> tuple[int, ...]:
        """Many tokenizers treat a text's beginning apart, so the rest gets a word before it."""
        if not opens_text:
            return self._encode("a" + text)[len(self._encode("a")) :]
        if any("\udc80" <= character <= "\udcff" for character in text):
            raise KaldiPyError(f"{self.name} reads only UTF-8 words, unlike '{printable(text)}'")
        return tuple(self.tokenizer.encode(text, add_special_tokens=False))


def _guess(way: _Continuation) -> float:
    first = way.kept.tokens[-1].scores[way.ids[0]] if way.ids else 0.0
    return first + _LATER_TOKEN_SCORE * len(way.ids[1:]) - way.replaced
