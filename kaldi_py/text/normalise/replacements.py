"""A user's table of equivalent wordings, such as `colour` for `color` or `will not` for `won't`."""

from __future__ import annotations

import functools
from collections.abc import Iterable

import regex

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.text.scripts import UNSPACED
from kaldi_py.text.tags import TAG


class Replacer:
    """Replaces whole words, whatever punctuation touches them: in one pass, the longest first.

    Unless the unit is the word, each Han character is a word.
    """

    def __init__(self, table: Iterable[tuple[str, str]], unit: str) -> None:
        letters = r"\w+" if unit == "word" else rf"[\w--[{UNSPACED}]]+"
        self._piece = regex.compile(
            rf"{TAG}|{letters}(?:(?:['’-]|[.,](?=\d)){letters})*|\S", regex.V1
        )
        self._table: dict[tuple[str, ...], str] = {}
        for old, new in table:
            pieces = tuple(self._piece.findall(old))
            if not pieces:
                raise KaldiPyError("an empty text cannot be replaced or ignored")
            if self._table.setdefault(pieces, new) != new:
                raise KaldiPyError(f"'{printable(old)}' has two different replacements")
        self._longest = max(map(len, self._table))
        self._openings = openings = {pieces[0] for pieces in self._table}
        self._may_match = functools.cache(
            lambda word: not openings.isdisjoint(self._piece.findall(word))
        )

    def __call__(self, sentence: str) -> str:
        if not any(map(self._may_match, sentence.split())):
            return sentence
        matches = list(self._piece.finditer(sentence))
        pieces = tuple(match[0] for match in matches)
        parts, done = [], 0
        for first, match in enumerate(matches):
            if match.start() < done or match[0] not in self._openings:
                continue
            for end in range(min(first + self._longest, len(pieces)), first, -1):
                if (new := self._table.get(pieces[first:end])) is not None:
                    parts += [sentence[done : match.start()], new]
                    done = matches[end - 1].end()
                    break
        return "".join(parts) + sentence[done:]
