"""The n-grams of one order, in a hash table keyed by history and last word.

An n-gram's slot is its number, and its history is the slot of its first words in the table one
order down, or 0 for a 1-gram. So keys are exact, and a table may grow only until the next begins.
"""

from __future__ import annotations

import mmap

import cython
from cython.cimports.cpython.memoryview import PyMemoryView_GET_BUFFER
from cython.cimports.kaldi_py.lm.ngram_table import Ngram, lowest_bit

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_NGRAMS = 1_700_000_000
_SPARE_SLOTS = 512
_GROWTH = 16


@cython.final
@cython.cclass
class NgramTable:
    """A free slot has the word 0. An n-gram that a longer one extends has its word negated."""

    if TYPE_CHECKING:
        memory: Any
        cells: Any
        is_highest: bool
        capacity: int
        count: int
        fetched: int

    def __init__(self, expected: int, is_highest: bool) -> None:
        """`expected` is the file's claim, which is trusted only as far as the n-grams arrive."""
        self.expected, self.is_highest = min(expected, MAX_NGRAMS), is_highest
        self.stride = 12 if is_highest else 16
        self.resize(_SPARE_SLOTS)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def at(self, slot: cython.Py_ssize_t) -> cython.pointer[Ngram]:
        return cython.cast(cython.pointer[Ngram], self.cells + slot * self.stride)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def home(self, history: cython.int, word: cython.int) -> cython.Py_ssize_t:
        """Homes keep their order in a larger table, so growing sweeps memory in sequence."""
        odd: cython.ulonglong = 0x4F1BBCDCBFA53E0B
        code: cython.ulonglong = (cython.cast(cython.ulonglong, history) << 32 | word) * odd
        code = (code ^ code >> 32) * odd >> 32
        return code * self.capacity >> 32

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def probe(self, history: cython.int, word: cython.int) -> cython.Py_ssize_t:
        """The slot that holds the n-gram, or the free one where it belongs."""
        slot = self.home(history, word)
        # Four slots at a time with no branch, since where the search ends cannot be predicted.
        while slot + 4 < self.capacity:
            ends: cython.int = 0
            for step in range(4):
                held = self.at(slot + step)
                is_same: cython.int = (held.history == history) & (abs(held.word) == word)
                ends |= (is_same | (held.word == 0)) << step
            if ends:
                return slot + lowest_bit(ends)
            slot += 4
        while True:
            held = self.at(slot)
            if held.word == 0 or (held.history == history and abs(held.word) == word):
                return slot
            slot = slot + 1 if slot + 1 < self.capacity else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, history: cython.int, word: cython.int) -> cython.int:
        """The n-gram's slot, or -1."""
        slot = self.probe(history, word)
        return slot if self.at(slot).word else -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def fetch(self, ngrams: cython.pointer[Ngram], count: cython.int) -> cython.void:
        """Bring a batch's slots into the cache, so that their misses overlap.

        They are read, since a processor drops most of a burst of prefetch instructions.
        """
        for index in range(count):
            slot = self.home(ngrams[index].history, ngrams[index].word)
            self.fetched ^= self.at(slot).word ^ self.at(slot + 4).word

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def descend(self, ngrams: cython.pointer[Ngram], count: cython.int) -> cython.void:
        """Make each n-gram's slot its history, or -1 if it is absent, and mark it as extended."""
        self.fetch(ngrams, count)
        for index in range(count):
            slot = self.find(ngrams[index].history, ngrams[index].word)
            ngrams[index].history = slot
            if slot >= 0:
                self.at(slot).word = -ngrams[index].word

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def resize(self, capacity: cython.Py_ssize_t) -> cython.int:
        old_memory, old_cells, old_capacity = self.memory, self.cells, self.capacity
        try:
            memory = mmap.mmap(-1, (capacity + 4) * self.stride, flags=mmap.MAP_PRIVATE)
        except OSError:
            raise MemoryError from None
        try:
            memory.madvise(mmap.MADV_HUGEPAGE)
        except (AttributeError, OSError):  # fmt: skip
            pass  # Without huge pages it is only slower.
        self.memory = memoryview(memory)
        self.cells = cython.cast(cython.p_char, PyMemoryView_GET_BUFFER(self.memory).buf)
        self.capacity, self.count = capacity, 0
        for slot in range(old_capacity):
            ngram = cython.cast(cython.pointer[Ngram], old_cells + slot * self.stride)
            if ngram.word:
                self.add(ngram)
        del old_memory
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def make_room(self, count: cython.int) -> cython.int:
        """Keep a fifth of the slots free after `count` more n-grams."""
        needed = self.count + count
        if 5 * needed <= 4 * self.capacity:
            return 0
        if needed > MAX_NGRAMS:
            raise KaldiPyError(f"one order has over {MAX_NGRAMS:,} n-grams, the limit")
        size = self.expected if needed <= self.expected else min(2 * needed, MAX_NGRAMS)
        while size // _GROWTH >= needed:
            size //= _GROWTH
        return self.resize(size * 5 // 4 + _SPARE_SLOTS)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add(self, ngram: cython.pointer[Ngram]) -> cython.pointer[Ngram]:
        """Store an n-gram, for which there is room. Returns its earlier entry instead, if any."""
        held = self.at(self.probe(ngram.history, ngram.word))
        if held.word:
            return held
        held.history, held.word, held.log_prob = ngram.history, ngram.word, ngram.log_prob
        if not self.is_highest:
            held.backoff = ngram.backoff
        self.count += 1
        return cython.NULL
