"""Symbol tables such as words.txt: a symbol and its id on each line."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.symbols import Spelling
from cython.cimports.kaldi_py.native.numbers import parse_int, skip_blanks
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.table.int_vector import IntVector
from cython.cimports.libcpp.unordered_map import unordered_map
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError, printable

TYPE_CHECKING = False


@cython.cclass
class SymbolTable:
    """Symbols stay in the file's own bytes, so that a large table loads in milliseconds."""

    if TYPE_CHECKING:
        dense: vector[Spelling]
        sparse: unordered_map[int, Spelling]
        characters: cython.p_const_char
        ids_by_symbol: dict[str, int] | None

    def __init__(self, text: bytes, name: str) -> None:
        """Parse a table's `text`, every line of which ends in a newline."""
        self.name, self.text, self.largest_id = name, text, -1
        self.characters = self.text
        cursor: cython.p_const_char = self.characters
        end = cursor + len(text)
        number: cython.int = 0
        line: cython.int = 0
        while cursor < end:
            line += 1
            symbol = cursor = skip_blanks(cursor)
            while cursor[0] not in b" \t\r\n\0":
                cursor += 1
            place: Spelling = Spelling(symbol - self.characters, cursor - symbol)
            if place.length:
                cursor = parse_int(skip_blanks(cursor), cython.address(number))
                if not cursor or number < 0 or skip_blanks(cursor)[0] != ord("\n"):
                    found = printable(text[place.start :].partition(b"\n")[0], 60)
                    raise KaldiPyError(f"{name}: line {line}: '{found}' is not a symbol and an id")
                if not self.add(number, place):
                    raise KaldiPyError(f"{name}: line {line}: id {number} has a second symbol")
            cursor = skip_blanks(cursor) + 1

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def add(self, number: cython.int, place: Spelling) -> cython.int:
        """Add a symbol, and return False if its id is another symbol's."""
        if self.find(number).length:
            return self.symbol_bytes(number) == self.text[place.start : place.start + place.length]
        self.largest_id = max(self.largest_id, number)
        if number >= len(self.text):
            self.sparse[number] = place
        else:
            if number >= cython.cast(cython.int, self.dense.size()):
                self.dense.resize(number + number // 2 + 1)
            self.dense[number] = place
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, number: cython.int) -> Spelling:
        """Return an id's spelling, whose length is 0 if the table lacks it."""
        if 0 <= number < cython.cast(cython.int, self.dense.size()) and self.dense[number].length:
            return self.dense[number]
        if not self.sparse.empty() and self.sparse.count(number):
            return self.sparse[number]
        return Spelling(0, 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def write_symbol(self, sink: Sink, number: cython.int) -> cython.int:
        place = self.find(number)
        if not place.length:
            with cython.gil:
                raise self._unknown(number)
        return sink.append(self.characters + place.start, place.length)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def write_line(
        self, sink: Sink, numbers: cython.p_const_int, count: cython.Py_ssize_t
    ) -> cython.int:
        """Write each symbol and a space, then a newline."""
        for index in range(count):
            self.write_symbol(sink, numbers[index])
            sink.append(b" ", 1)
        return sink.append(b"\n", 1)

    def write_words(self, sink: Sink, numbers: IntVector, binary: bool = False) -> None:
        """Write a table's value with its ids shown as their symbols."""
        self.write_line(sink, numbers.values.data(), numbers.values.size())

    def _unknown(self, number: int) -> KaldiPyError:
        return KaldiPyError(f"word id {number} is not in {self.name}")

    def __contains__(self, number: cython.int) -> bool:
        return self.find(number).length > 0

    def symbol_bytes(self, number: cython.int) -> bytes:
        place = self.find(number)
        if not place.length:
            raise self._unknown(number)
        return self.characters[place.start : place.start + place.length]

    def symbol(self, number: int) -> str:
        return self.symbol_bytes(number).decode("utf-8", "surrogateescape")

    def decoded(self, number: int, encoding: str) -> str:
        """Decode a symbol, for output that has to be real text."""
        spelling = self.symbol_bytes(number)
        try:
            return spelling.decode(encoding)
        except UnicodeDecodeError:
            raise KaldiPyError(
                f"the word '{printable(spelling, 30)}' is not {encoding}; "
                "name the encoding, as in --encoding gbk"
            ) from None

    def numbers(self) -> list[int]:
        """Return every id in rising order, even where several have one spelling."""
        numbers = [n for n in range(self.dense.size()) if self.dense[n].length]
        return numbers + sorted([entry.first for entry in self.sparse])

    def ids(self) -> dict[str, int]:
        """Return each symbol's id, the highest if it has several. Do not change the result."""
        if self.ids_by_symbol is None:
            self.ids_by_symbol = {self.symbol(number): number for number in self.numbers()}
        return self.ids_by_symbol

    def aliases(self) -> dict[int, int]:
        """Map each id that `ids` leaves out to the one that it gives for the same spelling."""
        highest: dict[bytes, int] = {}
        aliases: dict[int, int] = {}
        for number in reversed(self.numbers()):
            if (kept := highest.setdefault(self.symbol_bytes(number), number)) != number:
                aliases[number] = kept
        return aliases


def read_symbols(path: str) -> SymbolTable:
    from kaldi_py.table.inputs import open_file
    from kaldi_py.table.text import read_text

    return SymbolTable(read_text(open_file(path)), path)
