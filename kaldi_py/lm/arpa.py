"""Reads an ARPA file into a table of n-grams for each order.

Words are looked up, and n-grams stored, a batch at a time, because waiting for memory one look-up
after another would take most of the time. One thread parses a block of lines while another stores
the block before.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lm.arpa import Block, Spelling, Token
from cython.cimports.kaldi_py.lm.ngram_table import Ngram, NgramTable, lowest_bit
from cython.cimports.kaldi_py.native.cache import prefetch
from cython.cimports.kaldi_py.native.numbers import parse_double, parse_int
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libc.math import INFINITY, M_LN10
from cython.cimports.libc.string import memchr, memcmp, memcpy
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError, StreamError, printable
from kaldi_py.native.parallel import Task, usable_cores
from kaldi_py.table.text import clean_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_ORDER = 100
BATCH = cython.declare(cython.int, 128)
BLOCK = cython.declare(cython.int, 1 << 15)
# The kinds of flaw that a file may have and still be read.
REPEATED, NO_HISTORY = "listed twice", "whose history is not listed"


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _skip_blanks(cursor: cython.p_const_char) -> cython.p_const_char:
    while cursor[0] in b" \t\r":
        cursor += 1
    return cursor


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ends_field(byte: cython.uchar) -> cython.bint:
    return byte <= 32 and byte in b" \t\r\n\0"


@cython.cfunc
@cython.inline
@cython.nogil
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
@cython.nogil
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
    @cython.nogil
    @cython.exceptval(check=False)
    def home(self, token: cython.pointer[Token]) -> cython.pointer[Spelling]:
        return self.slots.data() + (token.code * self.slots.size() >> 32)

    @cython.cfunc
    @cython.nogil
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
class TableFiller:
    """Stores blocks of n-grams in the newest of its `tables`, and notes their `flaws`."""

    if TYPE_CHECKING:
        tables: list[Any]
        flaws: dict[tuple[str, int], list[int]]
        orders: vector[Any]
        block: Block
        is_predicted: vector[int]
        word_slots: vector[int]

    def __init__(self, end_label: int, num_labels: int) -> None:
        """`is_predicted` tells which of `num_labels` labels end an n-gram."""
        self.tables, self.flaws, self.end_label = [], {}, end_label
        self.is_predicted.resize(num_labels)

    def add_table(self, table: NgramTable) -> None:
        if len(self.tables) == 1:
            self.word_slots.resize(2 * self.tables[0].capacity, -1)
        self.tables.append(table)
        self.orders.push_back(cython.cast(cython.p_void, table))

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def take(self, block: cython.pointer[Block]) -> cython.int:
        """Exchange the stored block's memory for that of the next, and make room for it."""
        self.block.ngrams.swap(block.ngrams)
        self.block.words.swap(block.words)
        self.block.lines.swap(block.lines)
        self.block.size = block.size
        table = cython.cast(NgramTable, self.orders.back())
        return table.make_room(block.size)

    def store(self) -> None:
        first: cython.int = 0
        with cython.nogil:
            while first < self.block.size:
                self.store_batch(first, min(BATCH, self.block.size - first))
                first += BATCH

    def note_flaw(self, kind: str, index: int) -> None:
        self.flaws.setdefault((kind, len(self.tables)), [0, self.block.lines[index]])[0] += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def descend_from_words(self, ngrams: cython.pointer[Ngram], count: cython.int) -> cython.void:
        """`descend`, with the slots kept by label in an array that is small enough to cache."""
        for index in range(count):
            word: cython.size_t = ngrams[index].word
            if word < self.word_slots.size() and self.word_slots[word] >= 0:
                ngrams[index].history = self.word_slots[word]
                continue
            cython.cast(NgramTable, self.orders[0]).descend(ngrams + index, 1)
            if word < self.word_slots.size():
                self.word_slots[word] = ngrams[index].history

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def store_batch(self, first: cython.int, count: cython.int) -> cython.int:
        """Of a repeated n-gram's probabilities, G.fst has the best, but the last for `</s>`."""
        order: cython.int = self.orders.size()
        ngrams: cython.pointer[Ngram] = self.block.ngrams.data() + first
        for place in range(order):
            for index in range(count):
                ngrams[index].word = self.block.words[(first + index) * order + place]
            if place == order - 1:
                cython.cast(NgramTable, self.orders[place]).fetch(ngrams, count)
            elif place:
                cython.cast(NgramTable, self.orders[place]).descend(ngrams, count)
            else:
                self.descend_from_words(ngrams, count)
        for index in range(count):
            ngram = ngrams + index
            if ngram.history < 0:
                with cython.gil:
                    self.note_flaw(NO_HISTORY, first + index)
                continue
            if earlier := cython.cast(NgramTable, self.orders.back()).add(ngram):
                with cython.gil:
                    self.note_flaw(REPEATED, first + index)
                if ngram.log_prob > earlier.log_prob or ngram.word == self.end_label:
                    earlier.log_prob = ngram.log_prob
            if not self.is_predicted.empty():
                self.is_predicted[ngram.word] = True
        return 0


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
        filler: TableFiller
        storing: Task | None
        block: Block
        labelled: int
        batch_tokens: vector[Token]
        line: int

    def __init__(
        self, source: Source, spellings: Spellings | None, start_label: int, end_label: int
    ) -> None:
        self.source, self.spellings = source, spellings
        self.start_label, self.end_label = start_label, end_label
        num_labels = 0 if self.spellings is None else self.spellings.texts.size()
        self.filler = TableFiller(end_label, num_labels)
        self.tables, self.storing = self.filler.tables, None
        self.flaws = self.filler.flaws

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
    @cython.nogil
    @cython.exceptval(check=False)
    def parse_word(self, cursor: cython.p_const_char, place: cython.int) -> cython.p_const_char:
        """The end of the word, or NULL if there is none. `place` counts the block's words."""
        if self.spellings is None:
            label: cython.p_int = self.block.words.data() + place
            end = parse_int(cursor, label)
            return end if end and label[0] > 0 and _ends_field(end[0]) else cython.NULL
        head: cython.ulonglong = 0
        memcpy(cython.address(head), cursor, 8)
        # The first of eight bytes that is a space or below is found at once.
        ones: cython.ulonglong = 0x0101010101010101
        low: cython.ulonglong = (head - 33 * ones) & ~head & (128 * ones)
        end = cursor + (lowest_bit(low) >> 3 if low else 8)
        while not _ends_field(end[0]):
            end += 1
        if end == cursor:
            return cython.NULL
        token = self.batch_tokens.data() + place - self.labelled * self.order
        token[0] = _token(cursor, end - cursor, head)
        prefetch(self.spellings.home(token))
        return end

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def parse_ngram(self, cursor: cython.p_const_char) -> cython.bint:
        """Parse a line into the block's next place. False if the line has another shape."""
        ngram: cython.pointer[Ngram] = self.block.ngrams.data() + self.block.size
        cursor = _parse_weight(cursor, cython.address(ngram.log_prob))
        if not cursor:
            return False
        for place in range(self.order):
            cursor = self.parse_word(cursor, self.block.size * self.order + place)
            if not cursor:
                return False
            cursor = _skip_blanks(cursor)
        ngram.history, ngram.backoff = 0, 0
        if cursor[0] not in b"\n\0":
            cursor = _parse_weight(cursor, cython.address(ngram.backoff))
        return cursor != cython.NULL and cursor[0] in b"\n\0"

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def can_occur(self, index: cython.int) -> cython.bint:
        words: cython.p_int = self.block.words.data() + index * self.order
        for place in range(self.order):
            if words[place] == 0 or (words[place] == self.start_label and place > 0):
                return False
            if words[place] == self.end_label and place < self.order - 1:
                return False
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def label_batch(self) -> cython.void:
        """Turn the newest lines' tokens into labels, and drop the n-grams that cannot occur."""
        block: cython.pointer[Block] = cython.address(self.block)
        if self.spellings is not None:
            kept: cython.int = self.labelled
            token = self.batch_tokens.data()
            for index in range(self.labelled, block.size):
                for place in range(self.order):
                    block.words[kept * self.order + place] = self.spellings.probe(token).label
                    token += 1
                block.ngrams[kept], block.lines[kept] = block.ngrams[index], block.lines[index]
                kept += self.can_occur(kept)
            block.size = kept
        self.labelled = block.size

    def hand_over(self) -> None:
        """Have the block stored, and start a new one."""
        self.wait()
        self.filler.take(cython.address(self.block))
        self.labelled = 0
        self.storing = Task(self.filler.store)
        if self.filler.block.size >= BLOCK and usable_cores() > 1:
            self.storing.start()
        else:
            self.storing.run()

    def wait(self) -> None:
        if self.storing:
            self.storing.result()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def fill_block(self) -> cython.bint:
        """False at the end of the section: the next line that starts with a backslash."""
        while True:
            unread = self.source.data + self.source.position
            left = self.source.end - self.source.position
            end = cython.cast(cython.p_char, memchr(unread, ord("\n"), left))
            if not end or self.block.size == self.labelled + BATCH:
                # The tokens point into the buffer, which reading on may move.
                self.label_batch()
                if self.block.size >= BLOCK:
                    return True
                if not self.source.has(1):
                    return False
                length = self.source.line_end(0)
                end = self.source.data + self.source.position + length
            cursor = _skip_blanks(self.source.data + self.source.position)
            if cursor[0] == ord("\\"):
                self.label_batch()
                return False
            self.line += 1
            if cursor < end:
                if not self.parse_ngram(cursor):
                    with cython.gil:
                        raise self.malformed(self.source.read_line())
                self.block.lines[self.block.size] = self.line
                self.block.size += 1
            self.source.position = min(end + 1 - self.source.data, self.source.end)

    def read_section(self) -> None:
        self.batch_tokens.resize(BATCH * self.order)
        goes_on: cython.bint = True
        while goes_on:
            self.block.size = 0
            self.block.ngrams.resize(BLOCK + BATCH)
            self.block.lines.resize(BLOCK + BATCH)
            self.block.words.resize((BLOCK + BATCH) * self.order)
            with cython.nogil:
                goes_on = self.fill_block()
            self.hand_over()
        self.wait()

    def malformed(self, text: bytes) -> KaldiPyError:
        kind = " of word ids above 0; utils/map_arpa_lm.pl turns words into ids"
        kind *= self.spellings is None
        return KaldiPyError(f"'{printable(text)}' is not a {self.order}-gram{kind}")

    def read_sections(self) -> None:
        counts, text = self.read_header()
        for self.order, count in enumerate(counts, 1):
            self.filler.add_table(NgramTable(count, self.order == len(counts)))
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
