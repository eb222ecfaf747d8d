"""A lang or graph directory: the words of a decode, and how they are made of phones."""

from __future__ import annotations

import os

from kaldi_py.errors import KaldiPyError
from kaldi_py.lang.symbols import SymbolTable, read_symbols

WORD_BOUNDARIES, ALIGN_LEXICON = "phones/word_boundary.int", "phones/align_lexicon.int"


class LangDir:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        """`path` is the directory, or its symbol table under any name."""
        path = os.fspath(path)
        if os.path.exists(path) and not os.path.isdir(path):
            self.path, self.words_path = os.path.dirname(path) or ".", path
        else:
            self.path, self.words_path = path, os.path.join(path, "words.txt")
        if not os.path.exists(self.words_path):
            missing = self.words_path if os.path.isdir(path) else path
            raise KaldiPyError(f"{missing}: no such file or directory")
        self._symbols: SymbolTable | None = None

    def symbols(self) -> SymbolTable:
        if self._symbols is None:
            self._symbols = read_symbols(self.words_path)
        return self._symbols

    def file(self, name: str) -> str | None:
        """The path of a file such as `phones.txt` or `ALIGN_LEXICON`, if it is there."""
        path = f"{self.path}/{name}"
        return path if os.path.isfile(path) else None

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return LangDir, (self.words_path,)

    def __repr__(self) -> str:
        return f"LangDir({self.words_path!r})"
