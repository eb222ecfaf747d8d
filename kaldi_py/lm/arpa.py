"""Reads an ARPA file into a table of n-grams for each order.

Lines are parsed a batch at a time, and the batch then goes through the tables together, because
waiting for memory one look-up after another would take most of the time.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lm.arpa import Spelling, Token
from cython.cimports.kaldi_py.lm.ngram_table import Ngram, NgramTable, prefetch
from cython.cimports.kaldi_py.native.numbers import parse_double, parse_int
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.math import INFINITY, M_LN10
from cython.cimports.libc.string import memchr, memcmp, memcpy
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError, StreamError, printable
from kaldi_py.table.text import clean_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_ORDER = 100
BATCH = cython.declare(cython.int, 128)
# The kinds of flaw that a file may have and still be read.
REPEATED, NO_HISTORY = "listed twice", "whose history is not listed"


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _skip_blanks(cursor: cython.p_const_char) -> cython.p_const_char:
    while cursor[0] in b" \t\r":
        cursor += 1
    return cursor


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _ends_field(byte: cython.uchar) -> cython.bint:
    return byte <= 32 and byte in b" \t\r\n\0"


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _parse_weight(cursor: cython.p_const_char, weight: cython.p_float) -> cython.p_const_char:
    """The next field, or NULL if this one is no base-10 logarithm. Kaldi rounds twice."""
    value: cython.double = 0
    cursor = parse_double(cursor, cython.address(value))
    weight[0] = cython.cast(cython.float, value) * M_LN10
    if not cursor or not weight[0] < INFINITY or not _ends_field(cursor[0]):
        return cython.NULL
    return _skip_blanks(cursor)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _token(text: cython.p_const_char, length: cython.int, head: cython.ulonglong) -> Token:
    """`head` is the eight bytes at `text`, which may run past the word."""
    odd: cython.ulonglong = 0x4F1BBCDCBFA53E0B
    spare: cython.int = 64 - 8 * min(length, 8)
    head = head << spare >> spare
    code: cython.ulonglong = head * odd
    for place in range(8, length):
        code = (code + text[place]) * odd
    return Token(text, head, length, (code ^ code >> 32) * odd >> 32)


@cython.final
@cython.cclass
class Spellings:
    """Gives up to `limit` words labels, from 1. The texts that are added must outlive it."""

    if TYPE_CHECKING:
        slots: vector[Spelling]
        texts: vector[bytes]

    def __init__(self, limit: int) -> None:
        self.slots.resize(2 * limit + 1)
        self.texts.resize(1)

    @cython.cfunc
    @cython.exceptval(check=False)
    def home(self, token: cython.pointer[Token]) -> cython.pointer[Spelling]:
        return self.slots.data() + (token.code * self.slots.size() >> 32)

    @cython.cfunc
    @cython.exceptval(check=False)
    def probe(self, token: cython.pointer[Token]) -> cython.pointer[Spelling]:
        """The word's slot, or the free one, with label 0, where it belongs."""
        slot = self.home(token)
        while slot.label:
            if slot.head == token.head and slot.length == token.length:
                if slot.length <= 8 or not memcmp(self.texts[slot.label], token.text, slot.length):
                    break
            slot += 1
            if slot == self.slots.data() + self.slots.size():
                slot = self.slots.data()
        return slot

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def add(self, text: cython.p_const_char, length: cython.int) -> cython.int:
        head: cython.ulonglong = 0
        memcpy(cython.address(head), text, min(length, 8))
        token = _token(text, length, head)
        slot = self.probe(cython.address(token))
        if not slot.label:
            slot[0] = Spelling(token.head, length, self.texts.size())
            self.texts.push_back(text)
        return slot.label


@cython.final
@cython.cclass
class ArpaReader:
    """Fills `tables`, and `flaws` with the count and the first line of each kind of flaw.

    With `spellings`, it leaves out the n-grams that no sentence of those words can hold.
    Without, the words are integers and every n-gram is kept, as G.carpa keeps them.
    """

    if TYPE_CHECKING:
        tables: list[Any]
        flaws: dict[tuple[str, int], list[int]]
        is_predicted: vector[int]
        batch: vector[Ngram]
        batch_tokens: vector[Token]
        batch_words: vector[int]
        batch_lines: vector[int]
        line: int

    def __init__(
        self, source: Source, spellings: Spellings | None, start_label: int, end_label: int
    ) -> None:
        self.source, self.spellings = source, spellings
        self.start_label, self.end_label = start_label, end_label
        self.tables, self.flaws = [], {}
        self.batch.resize(BATCH)
        self.batch_lines.resize(BATCH)
        if self.spellings is not None:
            self.is_predicted.resize(self.spellings.texts.size())

    def next_text(self) -> bytes:
        """The next line that is not blank."""
        while self.source.has(1):
            self.line += 1
            if text := self.source.read_line().strip():
                return text
        raise KaldiPyError("the file ends too soon: it is cut short, or not in ARPA format")

    def read_header(self) -> tuple[list[int], bytes]:
        """Each order's count, and the line after the counts.

        Recipes filter n-grams out without correcting the counts, so these are only hints.
        """
        while clean_lines(self.next_text(), "not ARPA text").strip() != b"\\data\\":
            pass
        counts: list[int] = []
        while not (text := self.next_text()).startswith(b"\\"):
            if text.startswith(b"ngram"):
                count = text.rpartition(b"=")[2].strip()
                counts.append(int(count[:18]) if count.isdigit() else 0)
        if not 0 < len(counts) <= MAX_ORDER:
            raise KaldiPyError(f"\\data\\ lists {len(counts)} orders; it needs 1 to {MAX_ORDER}")
        return counts, text

    @cython.cfunc
    @cython.exceptval(check=False)
    def parse_word(self, cursor: cython.p_const_char, place: cython.int) -> cython.p_const_char:
        """The end of the word, or NULL if there is none."""
        if self.spellings is None:
            label: cython.p_int = self.batch_words.data() + place
            end = parse_int(cursor, label)
            return end if end and label[0] > 0 and _ends_field(end[0]) else cython.NULL
        end = cursor
        while not _ends_field(end[0]):
            end += 1
        if end == cursor:
            return cython.NULL
        head: cython.ulonglong = 0
        memcpy(cython.address(head), cursor, 8)
        self.batch_tokens[place] = _token(cursor, end - cursor, head)
        prefetch(self.spellings.home(self.batch_tokens.data() + place))
        return end

    @cython.cfunc
    @cython.exceptval(check=False)
    def parse_ngram(self, cursor: cython.p_const_char) -> cython.bint:
        """Parse a line into the batch's next place. False if the line has another shape."""
        ngram: cython.pointer[Ngram] = self.batch.data() + self.batch_size
        cursor = _parse_weight(cursor, cython.address(ngram.log_prob))
        if not cursor:
            return False
        for place in range(self.order):
            cursor = self.parse_word(cursor, self.batch_size * self.order + place)
            if not cursor:
                return False
            cursor = _skip_blanks(cursor)
        ngram.history, ngram.backoff = 0, 0
        if cursor[0] not in b"\n\0":
            cursor = _parse_weight(cursor, cython.address(ngram.backoff))
        return cursor != cython.NULL and cursor[0] in b"\n\0"

    @cython.cfunc
    @cython.exceptval(check=False)
    def can_occur(self, index: cython.int) -> cython.bint:
        words: cython.p_int = self.batch_words.data() + index * self.order
        for place in range(self.order):
            if words[place] == 0 or (words[place] == self.start_label and place > 0):
                return False
            if words[place] == self.end_label and place < self.order - 1:
                return False
        return True

    @cython.cfunc
    @cython.exceptval(check=False)
    def label_batch(self) -> cython.void:
        """Turn the batch's tokens into labels, and drop the n-grams that cannot occur."""
        kept: cython.int = 0
        for index in range(self.batch_size):
            for place in range(self.order):
                slot = self.spellings.probe(self.batch_tokens.data() + index * self.order + place)
                self.batch_words[kept * self.order + place] = slot.label
            self.batch[kept], self.batch_lines[kept] = self.batch[index], self.batch_lines[index]
            kept += self.can_occur(kept)
        self.batch_size = kept

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def note_flaw(self, kind: str, index: cython.int) -> cython.int:
        self.flaws.setdefault((kind, self.order), [0, self.batch_lines[index]])[0] += 1
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def store_batch(self) -> cython.int:
        """Of a repeated n-gram's probabilities, G.fst has the best, but the last for `</s>`."""
        if self.spellings is not None:
            self.label_batch()
        ngrams: cython.pointer[Ngram] = self.batch.data()
        count: cython.int = self.batch_size
        table: NgramTable = self.tables[0]
        for place in range(self.order):
            for index in range(count):
                ngrams[index].word = self.batch_words[index * self.order + place]
            table = self.tables[place]
            if place < self.order - 1:
                table.descend(ngrams, count)
        table.make_room(count)
        table.fetch(ngrams, count)
        for index in range(count):
            ngram = ngrams + index
            if ngram.history < 0:
                self.note_flaw(NO_HISTORY, index)
                continue
            if earlier := table.add(ngram):
                self.note_flaw(REPEATED, index)
                if ngram.log_prob > earlier.log_prob or ngram.word == self.end_label:
                    earlier.log_prob = ngram.log_prob
            if self.spellings is not None:
                self.is_predicted[ngram.word] = True
        self.batch_size = 0
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def read_section(self) -> cython.int:
        """Read up to the next line that starts with a backslash."""
        source = self.source
        self.batch_words.resize(BATCH * self.order)
        self.batch_tokens.resize(BATCH * self.order)
        while True:
            unread = source.data + source.position
            end = cython.cast(
                cython.p_char, memchr(unread, ord("\n"), source.end - source.position)
            )
            if not end or self.batch_size == BATCH:
                # The tokens point into the buffer, which reading on may move.
                self.store_batch()
                if not source.has(1):
                    return 0
                length = source.line_end(0)
                end = source.data + source.position + length
            cursor = _skip_blanks(source.data + source.position)
            if cursor[0] == ord("\\"):
                return self.store_batch()
            self.line += 1
            if cursor < end:
                if not self.parse_ngram(cursor):
                    raise self.malformed(source.read_line())
                self.batch_lines[self.batch_size] = self.line
                self.batch_size += 1
            source.position = min(end + 1 - source.data, source.end)

    def malformed(self, text: bytes) -> KaldiPyError:
        kind = " of word ids above 0; utils/map_arpa_lm.pl turns words into ids"
        kind *= self.spellings is None
        return KaldiPyError(f"'{printable(text)}' is not a {self.order}-gram{kind}")

    def read_sections(self) -> None:
        counts, text = self.read_header()
        for self.order, count in enumerate(counts, 1):
            self.tables.append(NgramTable(count, self.order == len(counts)))
            # Some tools leave out the heading of an empty order.
            if text == b"\\%d-grams:" % self.order:
                self.read_section()
                text = self.next_text()
        if text != b"\\end\\":
            found = printable(text)
            raise KaldiPyError(f"expected \\end\\ after {len(counts)} orders, not '{found}'")
        self.source.read_all()  # Reaching the end checks a gzip file's CRC and a pipe's status.

    def read(self) -> None:
        """Read the whole source, and close it."""
        with self.source:
            try:
                self.read_sections()
            except StreamError:
                raise
            except KaldiPyError as error:
                raise error.within(f"{self.source.name}: line {self.line}") from None

    def describe_flaws(self) -> str:
        """Such as "2 3-grams listed twice (the first at line 40)", or ""."""
        return "; ".join(
            [
                f"{count} {order}-gram{'s' * (count > 1)} {kind} (the first at line {line})"
                for (kind, order), (count, line) in self.flaws.items()
            ]
        )
