"""Numbers short sequences of 64-bit cells: LM contexts, pairs of states, spellings."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.interner import InternedKey
from cython.cimports.kaldi_py.native.matching import mix
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libc.string import memcmp
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def pack(high: cython.int, low: cython.int) -> cython.longlong:
    return cython.cast(cython.longlong, high) << 32 | cython.cast(cython.uint, low)


@cython.final
@cython.cclass
class Interner:
    """Key `n` is `cells[starts[n]:starts[n + 1]]`. Keys count from 0 in the order they came."""

    if TYPE_CHECKING:
        cells: vector[int]
        starts: vector[int]
        slots: vector[InternedKey]
        count: int

    def __cinit__(self) -> None:
        self.starts.push_back(0)
        self.slots.assign(256, InternedKey(0, 0, -1))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def slot(
        self, key: cython.p_const_longlong, size: cython.Py_ssize_t
    ) -> cython.pointer[InternedKey]:
        """Return the slot that holds the key's number, or the free one where it belongs."""
        mixed: cython.ulonglong = size
        for index in range(size):
            mixed = mix(mixed, key[index])
        place: cython.Py_ssize_t = mix(mixed, 0) >> 32
        while True:
            slot = self.slots.data() + (place & self.slots.size() - 1)
            if slot.number < 0:
                return slot
            if slot.size == size and (size == 0 or slot.first == key[0]):
                if size < 2 or not memcmp(
                    key, self.cells.data() + self.starts[slot.number], 8 * size
                ):
                    return slot
            place += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, key: cython.p_const_longlong, size: cython.Py_ssize_t) -> cython.int:
        """Return the key's number, or -1."""
        return self.slot(key, size).number

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add(self, key: cython.p_const_longlong, size: cython.Py_ssize_t) -> cython.int:
        """Return the key's number, which is the old `count` if it is new. May move `cells`."""
        slot = self.slot(key, size)
        if slot.number >= 0:
            return slot.number
        if self.count & 1023 == 1023:
            check_stop()
        slot[0] = InternedKey(key[0] if size else 0, size, self.count)
        self.count += 1
        for index in range(size):
            self.cells.push_back(key[index])
        self.starts.push_back(self.cells.size())
        if 3 * cython.cast(cython.size_t, self.count) > 2 * self.slots.size():
            old = vector[InternedKey]()
            old.assign(2 * self.slots.size(), InternedKey(0, 0, -1))
            old.swap(self.slots)
            for held in old:
                if held.number >= 0:
                    self.slot(self.cells.data() + self.starts[held.number], held.size)[0] = held
        return self.count - 1
