"""Numbers short sequences of 64-bit cells: LM contexts, pairs of states, spellings."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.matching import mix

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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
        cells: Any
        starts: Any
        slots: Any
        count: int

    def __cinit__(self) -> None:
        self.starts.push_back(0)
        self.slots.assign(256, -1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def slot(self, key: cython.p_const_longlong, size: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The slot that holds the key's number, or the free one where it belongs."""
        mixed: cython.ulonglong = size
        for index in range(size):
            mixed = mix(mixed, key[index])
        place: cython.Py_ssize_t = mix(mixed, 0) >> 32
        while True:
            place &= self.slots.size() - 1
            number: cython.int = self.slots[place]
            if number < 0:
                return place
            if self.starts[number + 1] - self.starts[number] == size:
                known = self.cells.data() + self.starts[number]
                same: cython.Py_ssize_t = 0
                while same < size and known[same] == key[same]:
                    same += 1
                if same == size:
                    return place
            place += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, key: cython.p_const_longlong, size: cython.Py_ssize_t) -> cython.int:
        """The key's number, or -1."""
        return self.slots[self.slot(key, size)]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add(self, key: cython.p_const_longlong, size: cython.Py_ssize_t) -> cython.int:
        """The key's number, which is the old `count` if it is new. May move `cells`."""
        place = self.slot(key, size)
        if self.slots[place] >= 0:
            return self.slots[place]
        self.slots[place] = self.count
        self.count += 1
        for index in range(size):
            self.cells.push_back(key[index])
        self.starts.push_back(self.cells.size())
        if 2 * cython.cast(cython.size_t, self.count) > self.slots.size():
            self.slots.assign(4 * self.slots.size(), -1)
            for number in range(self.count):
                start: cython.Py_ssize_t = self.starts[number]
                place = self.slot(self.cells.data() + start, self.starts[number + 1] - start)
                self.slots[place] = number
        return self.count - 1
