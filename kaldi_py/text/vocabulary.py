"""Numbers for byte strings, so that words and keys compare as integers."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.text.vocabulary import Slot
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GOLDEN_RATIO = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def fingerprint(
    text: cython.p_const_char, length: cython.Py_ssize_t, readable: cython.Py_ssize_t
) -> cython.ulonglong:
    """A hash whose lowest bit is set if it stands for this one string, as under 8 bytes it does."""
    mixed: cython.ulonglong = min(length, 8)
    piece: cython.ulonglong = 0
    if length < 8:
        if readable >= 8:
            memcpy(cython.address(piece), text, 8)
        else:
            for index in range(length - 1, -1, -1):
                piece = piece << 8 | cython.cast(cython.uchar, text[index])
        end = cython.cast(cython.ulonglong, 1) << 8 * length
        return ((piece & (end - 1) | end) << 1 | 1) * GOLDEN_RATIO
    offset: cython.Py_ssize_t = 0
    while offset < length:
        memcpy(cython.address(piece), text + min(offset, length - 8), 8)
        mixed = (mixed ^ piece) * GOLDEN_RATIO
        mixed ^= mixed >> 29
        offset += 8
    return mixed * GOLDEN_RATIO >> 1 << 1


@cython.final
@cython.cclass
class Vocabulary:
    """Numbers count from 0 in order of first sight. One thread may use it at a time."""

    if TYPE_CHECKING:
        size: int
        characters: Any
        starts: Any
        slots: Any

    def __cinit__(self) -> None:
        self.starts.push_back(0)
        self.slots.assign(256, Slot(0, -1))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def intern(self, text: cython.p_const_char, length: cython.Py_ssize_t) -> cython.int:
        return self.intern_within(text, length, length)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def intern_within(
        self, text: cython.p_const_char, length: cython.Py_ssize_t, readable: cython.Py_ssize_t
    ) -> cython.int:
        """Knowing that `readable` bytes may be read spares a loop of unpredictable length."""
        code = fingerprint(text, length, readable)
        mask: cython.size_t = self.slots.size() - 1
        place: cython.size_t = code >> 32 & mask
        while self.slots[place].number >= 0:
            number: cython.int = self.slots[place].number
            if self.slots[place].fingerprint == code and (
                code & 1 or self.is_spelled(number, text, length)
            ):
                return number
            place = (place + 1) & mask
        self.characters.insert(self.characters.end(), text, text + length)
        self.starts.push_back(self.characters.size())
        self.slots[place] = Slot(code, self.size)
        self.size += 1
        if 2 * cython.cast(cython.size_t, self.size) > mask:
            self.rehash(4 * self.slots.size())
        return self.size - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def reserve(self, count: cython.size_t) -> cython.int:
        size: cython.size_t = self.slots.size()
        while size <= 2 * count:
            size *= 2
        self.starts.reserve(count + 1)
        self.characters.reserve(32 * count)
        return self.rehash(size) if size > self.slots.size() else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def rehash(self, size: cython.size_t) -> cython.int:
        slots = vector[Slot]()
        slots.assign(size, Slot(0, -1))
        mask: cython.size_t = slots.size() - 1
        for slot in self.slots:
            if slot.number >= 0:
                place: cython.size_t = slot.fingerprint >> 32 & mask
                while slots[place].number >= 0:
                    place = (place + 1) & mask
                slots[place] = slot
        self.slots.swap(slots)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def text(self, number: cython.int) -> cython.p_const_char:
        return self.characters.data() + self.starts[number]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def length(self, number: cython.int) -> cython.Py_ssize_t:
        return self.starts[number + 1] - self.starts[number]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_spelled(
        self, number: cython.int, text: cython.p_const_char, length: cython.Py_ssize_t
    ) -> cython.bint:
        return self.length(number) == length and memcmp(self.text(number), text, length) == 0

    @cython.ccall
    def spelling(self, number: cython.int) -> bytes:
        if not 0 <= number < self.size:
            raise IndexError(number)
        return self.text(number)[: self.length(number)]

    def joined(self) -> bytes:
        """Every spelling once, with spaces between them."""
        joined = vector[cython.char]()
        joined.reserve(self.characters.size() + self.size + 1)
        for number in range(self.size):
            joined.insert(joined.end(), self.text(number), self.text(number + 1))
            joined.push_back(ord(" "))
        return joined.data()[: max(cython.cast(cython.Py_ssize_t, joined.size()) - 1, 0)]

    def number(self, spelling: bytes) -> int:
        return self.intern(spelling, len(spelling))
