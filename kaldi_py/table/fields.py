"""The tags and numbers that Kaldi's model files are made of, in binary or in text."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.numbers import is_space
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.string import memcpy

from kaldi_py.errors import KaldiPyError, printable

_LONGEST_WORD = cython.declare(cython.int, 64)


@cython.final
@cython.cclass
class FieldReader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.binary = source.has(2) and source.data[source.position : source.position + 2] == b"\0B"
        if self.binary:
            source.position += 2
        elif (
            source.has(3) and source.data[source.position : source.position + 3] == b"\xef\xbb\xbf"
        ):
            source.position += 3

    @cython.cfunc
    def next_word(self) -> bytes:
        """Move to the next word and return it, still unread."""
        source: Source = self.source
        while source.has(1) and is_space(source.data[source.position]):
            source.position += 1
        length: cython.int = 0
        while length < _LONGEST_WORD and source.has(length + 1):
            if is_space(source.data[source.position + length]):
                break
            length += 1
        if length == 0:
            raise KaldiPyError("the data is cut short")
        return source.data[source.position : source.position + length]

    def accept(self, tag: str) -> bool:
        """Read this tag if it comes next."""
        if self.next_word() != tag.encode():
            return False
        self.source.position += len(tag)
        self.source.position += self.source.has(1)
        return True

    def expect(self, *tags: str) -> str:
        """Read one of these tags."""
        for tag in tags:
            if self.accept(tag):
                return tag
        found = printable(self.next_word(), 30)
        raise KaldiPyError(f"expected {' or '.join(tags)}, found '{found}'")

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def binary_number(self) -> cython.int:
        """Read a size byte, and return the four bytes after it as an integer."""
        source: Source = self.source
        if not source.has(5):
            raise KaldiPyError("the data is cut short")
        if source.data[source.position] != 4:
            raise KaldiPyError("the data is damaged: a 32-bit number should come next")
        value: cython.int = 0
        memcpy(cython.address(value), source.data + source.position + 1, 4)
        source.position += 5
        return value

    @cython.ccall
    @cython.exceptval(-1, check=True)
    def integer(self) -> cython.int:
        if self.binary:
            return self.binary_number()
        word = self.source.read(len(self.next_word()))
        if not word.removeprefix(b"-").isdigit() or abs(int(word)) >= 2**31:
            raise KaldiPyError(f"expected an integer, found '{printable(word, 30)}'")
        return int(word)

    @cython.ccall
    @cython.exceptval(-1, check=False)
    def skip_numbers(self, count: cython.int) -> cython.int:
        """Step over integers or floats."""
        for _ in range(count):
            if not self.binary:
                self.source.read(len(self.next_word()))
            elif self.source.peek() == 8:
                self.source.read(9)
            else:
                self.binary_number()
        return 0

    def raw_integers(self) -> list[int]:
        """Read a binary list whose members have no size bytes."""
        count: cython.Py_ssize_t = self.binary_number()
        return memoryview(self.source.read(4 * count)).cast("i").tolist()

    def skip_vector(self) -> int:
        """Step over a vector of floats, and return its length."""
        count: cython.Py_ssize_t = 0
        if self.binary:
            width = 4 if self.expect("FV", "DV") == "FV" else 8
            count = self.integer()
            self.source.read(width * count)
            return count
        self.expect("[")
        while not self.accept("]"):
            self.skip_numbers(1)
            count += 1
        return count
