"""The `name=value` fields of an SLF file, and HTK's rules for quoting their values."""

from __future__ import annotations

import re

import cython
from cython.cimports.kaldi_py.native.numbers import is_space, parse_double, parse_int
from cython.cimports.libc.math import INFINITY

from kaldi_py.errors import KaldiPyError, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LETTERS = {
    b"NODES": b"N",
    b"LINKS": b"L",
    b"UTTERANCE": b"U",
    b"SUBLAT": b"S",
    b"WORD": b"W",
    b"START": b"S",
    b"END": b"E",
    b"time": b"t",
    b"acoustic": b"a",
    b"language": b"l",
    b"ngram": b"n",
}


def unquote(spelling: bytes) -> bytes:
    """A backslash takes the next byte as it is, or three octal digits for a byte."""
    last = len(spelling) - 1
    if last > 1 and spelling[0] in b"\"'" and spelling[0] == spelling[last]:
        spelling = spelling[1:last]
    if b"\\" not in spelling:
        return spelling
    return re.sub(
        rb"\\(?:([0-3][0-7][0-7])|(.))", lambda it: it[2] or bytes([int(it[1], 8)]), spelling
    )


@cython.final
@cython.cclass
class Fields:
    """Walks over text from `clean_lines`. `letter` is the field's one-letter name, or else 0."""

    if TYPE_CHECKING:
        cursor: Any
        name_start: Any
        value_start: Any
        letter: Any

    def __init__(self, text: bytes) -> None:
        self.text, self.line = text, 1
        self.cursor = self.text
        self.end = self.cursor + len(text)

    @cython.cfunc
    @cython.exceptval(check=False)
    def next_line(self) -> cython.bint:
        """Pass blank lines and comments. False at the end of the text."""
        in_comment: cython.bint = False
        while self.cursor < self.end:
            in_comment |= self.cursor[0] == ord("#")
            if self.cursor[0] == ord("\n"):
                self.line += 1
                in_comment = False
            elif not in_comment and not is_space(self.cursor[0]):
                return True
            self.cursor += 1
        return False

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def next_field(self) -> cython.bint:
        """False at the end of the line."""
        while is_space(self.cursor[0]) and self.cursor[0] != ord("\n"):
            self.cursor += 1
        if self.cursor[0] in b"\n#":
            return False
        self.name_start = self.cursor
        while self.cursor[0] != ord("=") and not is_space(self.cursor[0]):
            self.cursor += 1
        if self.cursor[0] != ord("="):
            raise self.refusal("is not a name=value field of a text SLF lattice")
        self.cursor += 1
        self.value_start = self.cursor
        self.skip_value()
        self.letter = self.name_start[0]
        if self.value_start - self.name_start != 2:
            self.letter = _LETTERS.get(self.name(), b"\0")[0]
        return True

    @cython.cfunc
    @cython.exceptval(check=False)
    def skip_value(self) -> cython.void:
        """A quote that nothing closes is part of the word, as in the 'EM of Kaldi's converter."""
        quote = self.cursor[0]
        if quote in b"\"'":
            close: cython.p_const_char = self.cursor + 1
            while close[0] != quote and close[0] != ord("\n"):
                close += 1 + (close[0] == ord("\\") and close[1] != ord("\n"))
            if close[0] == quote and is_space(close[1]):
                self.cursor = close
        while not is_space(self.cursor[0]):
            self.cursor += 1 + (self.cursor[0] == ord("\\") and self.cursor[1] == ord(" "))

    @cython.cfunc
    def name(self) -> bytes:
        return self.name_start[: self.value_start - self.name_start - 1]

    @cython.cfunc
    def spelling(self) -> bytes:
        """The value, still quoted."""
        return self.value_start[: self.cursor - self.value_start]

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def index(self, count: cython.int) -> cython.int:
        value: cython.int = 0
        if parse_int(self.value_start, cython.address(value)) != self.cursor or value < 0:
            raise self.refusal("is not a whole number")
        if value >= count:
            raise self.refusal(f"is out of range: it must be under {count}")
        return value

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def number(self) -> cython.double:
        """May be minus infinity, the score of an impossible link."""
        value: cython.double = 0
        parsed = parse_double(self.value_start, cython.address(value)) == self.cursor
        if not parsed or not value < INFINITY:
            raise self.refusal("is not a number")
        return value

    @cython.cfunc
    def refusal(self, cause: str) -> Any:
        field = printable(self.name_start[: self.cursor - self.name_start], 60)
        return KaldiPyError(f"line {self.line}: '{field}' {cause}")
