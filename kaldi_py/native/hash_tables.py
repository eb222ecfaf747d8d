"""Flat hash tables for kernels. `Interner` is a third, for keys that are short sequences."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.hash_tables import HashEntry, IntMapCell
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False

# Every table's size is this times a power of two.
FIRST_SIZE = cython.declare(cython.int, 256)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _scatter(key: cython.ulonglong) -> cython.uint:
    """Fold a key into 32 bits that each depend on all of it."""
    odd: cython.ulonglong = 0x4F1BBCDCBFA53E0B
    return (key ^ (key >> 29)) * odd >> 32


@cython.final
@cython.cclass
class IntMap:
    """Maps 64-bit integers to 32-bit ones. It holds `count` keys."""

    if TYPE_CHECKING:
        count: int
        cells: vector[IntMapCell]

    def __cinit__(self) -> None:
        self.cells.resize(FIRST_SIZE)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def cell(self, key: cython.longlong) -> cython.pointer[IntMapCell]:
        """Return the cell that holds the key, or the free one where it belongs."""
        mask: cython.size_t = self.cells.size() - 1
        place: cython.size_t = _scatter(key) & mask
        while self.cells[place].used and self.cells[place].key != key:
            place = (place + 1) & mask
        return self.cells.data() + place

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def get(self, key: cython.longlong, missing: cython.int) -> cython.int:
        """Return the key's value, or `missing`."""
        cell = self.cell(key)
        return cell.value if cell.used else missing

    # The .pxd alone makes this a C method, as no decorator can name NULL as the error value.
    def at(self, key: cython.longlong, missing: cython.int) -> cython.p_int:
        """Point at the key's value, which starts as `missing`. The next new key may move it."""
        cell = self.cell(key)
        if not cell.used:
            if self.count & 1023 == 1023:
                check_stop()
            if 2 * cython.cast(cython.size_t, self.count) >= self.cells.size():
                old = vector[IntMapCell]()
                old.resize(2 * self.cells.size())
                old.swap(self.cells)
                for held in old:
                    if held.used:
                        self.cell(held.key)[0] = held
                cell = self.cell(key)
            cell[0] = IntMapCell(key, missing, True)
            self.count += 1
        return cython.address(cell.value)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def clear(self) -> cython.int:
        """Forget every key, keeping the memory."""
        self.cells.assign(FIRST_SIZE, IntMapCell(0, 0, False))
        self.count = 0
        return 0


@cython.final
@cython.cclass
class HashIndex:
    """Finds things by their hash codes. The caller stores and compares them, by number:

    number = index.first(code)
    while number >= 0 and not same(things[number], thing):
        number = index.following(number)
    if number < 0:
        number = index.add(code)
    """

    if TYPE_CHECKING:
        buckets: vector[int]
        entries: vector[HashEntry]

    def __cinit__(self) -> None:
        self.buckets.assign(FIRST_SIZE, -1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def matching(self, number: cython.int, code: cython.uint) -> cython.int:
        while number >= 0 and self.entries[number].code != code:
            number = self.entries[number].older
        return number

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def first(self, code: cython.ulonglong) -> cython.int:
        """Return the latest number that may have been added with this code, or -1."""
        short_code = _scatter(code)
        return self.matching(self.buckets[short_code & (self.buckets.size() - 1)], short_code)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def following(self, number: cython.int) -> cython.int:
        """Return the next older number that may have the same code, or -1."""
        return self.matching(self.entries[number].older, self.entries[number].code)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add(self, code: cython.ulonglong) -> cython.int:
        """Return a new number for a thing with this code. Numbers count from 0."""
        number: cython.int = self.entries.size()
        if number & 1023 == 1023:
            check_stop()
        if 2 * self.entries.size() >= self.buckets.size():
            self.reserve(2 * self.buckets.size())
        self.entries.emplace_back()
        self.entries.back().code = _scatter(code)
        return self.link(number)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def reserve(self, count: cython.size_t) -> cython.int:
        """Make room for `count` numbers in all."""
        size = self.buckets.size()
        while size < 2 * count:
            size *= 2
        if size > self.buckets.size():
            self.buckets.assign(size, -1)
            for number in range(self.entries.size()):
                self.link(number)
        self.entries.reserve(count)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def link(self, number: cython.int) -> cython.int:
        bucket = self.buckets.data() + (self.entries[number].code & (self.buckets.size() - 1))
        self.entries[number].older, bucket[0] = bucket[0], number
        return number

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def clear(self) -> cython.int:
        """Forget every number, keeping the memory."""
        self.buckets.assign(FIRST_SIZE, -1)
        self.entries.clear()
        return 0
