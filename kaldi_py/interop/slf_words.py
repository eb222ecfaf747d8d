"""Gives the words of SLF lattices their ids."""

from __future__ import annotations

from kaldi_py.errors import KaldiPyError, printable
from kaldi_py.interop.slf_fields import unquote
from kaldi_py.lang.symbols import SymbolTable

# Kaldi's lattices have no sentence boundaries, and scoring would count these as insertions.
_NOT_WORDS = b"!NULL !ENTER !EXIT !SENT_START !SENT_END <s> </s> <eps>".split()


class WordIds:
    """From a table, with `oov` for the words it lacks; or else numbered as they come."""

    def __init__(self, symbols: SymbolTable | None = None, oov: str | None = None) -> None:
        self._symbols = symbols
        self._ids = symbols.ids() if symbols else {"<eps>": 0}
        if oov is not None and oov not in self._ids:
            raise KaldiPyError(f"the unknown-word symbol '{printable(oov)}' is not in the table")
        self._oov = None if oov is None else self._ids[oov]
        # By spelling in the file, so that a reader need call `add` only once for each.
        self.known: dict[bytes, int] = dict.fromkeys(_NOT_WORDS, 0)
        self.unknown: set[str] = set()

    def add(self, spelling: bytes) -> int:
        plain = unquote(spelling)
        self.known[spelling] = number = 0 if plain in _NOT_WORDS else self._id(spelling, plain)
        return number

    def _id(self, spelling: bytes, plain: bytes) -> int:
        raw, word = (text.decode(errors="surrogateescape") for text in (spelling, plain))
        if self._symbols is None:
            if plain.split() != [plain] or b"\0" in plain:
                raise KaldiPyError(f"'{printable(word)}' is not one word, as Kaldi's must be")
            return self._ids.setdefault(word, len(self._ids))
        # Kaldi's converter escapes nothing, so its 'N' is not a quoted N.
        number = self._ids.get(raw, self._ids.get(word))
        if number is not None:
            return number
        if self._oov is None:
            raise KaldiPyError(f"the word '{printable(word)}' is not in {self._symbols.name}")
        self.unknown.add(word)
        return self._oov

    def symbols(self) -> SymbolTable:
        return self._symbols or SymbolTable(self.listing(), "the SLF's words")

    def listing(self) -> bytes:
        """As words.txt."""
        text = "".join(f"{word} {number}\n" for word, number in self._ids.items())
        return text.encode(errors="surrogateescape")
