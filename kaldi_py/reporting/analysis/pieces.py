"""Gives the words that a lattice's pieces make up ids of their own."""

from __future__ import annotations

from functools import cache

from kaldi_py.lang.symbols import SymbolTable
from kaldi_py.text.normalise.pieces import joins_previous


class PieceWords:
    """A word is a run of pieces. Id 0 is the empty run."""

    def __init__(self, symbols: SymbolTable) -> None:
        self._symbols = symbols
        self._runs: list[tuple[str, ...]] = [()]
        self._id = cache(self._new_id)
        self.extended = cache(self._extended)

    def _new_id(self, run: tuple[str, ...]) -> int:
        self._runs.append(run)
        return len(self._runs) - 1

    def _extended(self, word: int, piece: int) -> tuple[int, int]:
        """The word that ends before this piece, or 0, and the one that is under way after it."""
        run = (*self._runs[word], self._symbols.symbol(piece))
        return (0, self._id(run)) if joins_previous(run)[-1] else (word, self._id(run[-1:]))

    def spelling(self, word: int) -> bytes:
        """Its pieces with their marks, as a filter or a normaliser would meet them."""
        return " ".join(self._runs[word]).encode(errors="surrogateescape")
