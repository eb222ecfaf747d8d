"""A user's table of equivalent wordings, such as `colour` for `color` or `will not` for `won't`."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator
from itertools import chain, compress, count

import regex

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.text.scripts import UNSPACED
from kaldi_py.text.tags import TAG


class _Branch(dict[str, "_Branch"]):
    """The rules that begin with the same pieces, by their next piece."""

    replacement: str | None = None


class Replacer:
    """Replaces whole words, whatever punctuation touches them: in one pass, the longest first.

    Unless the unit is the word, each Han character is a word.
    """

    def __init__(self, table: Iterable[tuple[str, str]], unit: str) -> None:
        letters = r"\w+" if unit == "word" else rf"[\w--[{UNSPACED}]]+"
        self._piece = regex.compile(
            rf"{TAG}|{letters}(?:(?:['’-]|[.,](?=\d)){letters})*|\S", regex.V1
        )
        self._rules = _Branch()
        for old, new in table:
            branch = self._rules
            for piece in self._piece.findall(old):
                branch = branch.setdefault(piece, _Branch())
            if branch is self._rules:
                raise KaldiPyError("an empty text cannot be replaced or ignored")
            if branch.replacement not in (None, new):
                raise KaldiPyError(f"'{printable(old)}' has two different replacements")
            branch.replacement = new
        self._pieces_of = functools.lru_cache(100_000)(self._piece.findall)

    def _found(self, sentence: str) -> Iterator[tuple[int, int, str]]:
        """Yields the numbers of the first and last piece of each match, and its replacement."""
        pieces = list(chain.from_iterable(map(self._pieces_of, sentence.split())))
        done = 0
        for first in compress(count(), map(self._rules.__contains__, pieces)):
            branch: _Branch | None = self._rules if first >= done else None
            end, new = first, None
            while branch and end < len(pieces):
                branch = branch.get(pieces[end])
                end += 1
                if branch is not None and branch.replacement is not None:
                    done, new = end, branch.replacement
            if new is not None:
                yield first, done - 1, new

    def matches(self, sentence: str) -> bool:
        return any(self._found(sentence))

    def __call__(self, sentence: str) -> str:
        if not (found := list(self._found(sentence))):
            return sentence
        matches = list(self._piece.finditer(sentence))
        parts, done = [], 0
        for first, last, new in found:
            parts += [sentence[done : matches[first].start()], new]
            done = matches[last].end()
        return "".join(parts) + sentence[done:]
