"""A growing byte buffer with checked formatters, which write what C's `printf` would."""

from __future__ import annotations

import cython
from cython.cimports.cpython.buffer import PyBUF_READ
from cython.cimports.cpython.memoryview import PyMemoryView_FromMemory
from cython.cimports.cpython.unicode import PyUnicode_AsUTF8AndSize
from cython.cimports.kaldi_py.native.numbers import print_double
from cython.cimports.libc.math import fabs, nearbyint, signbit
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memcpy, memset, strlen

from kaldi_py.errors import KaldiPyError, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Bytes that any one number can need: a float32 has up to 39 digits before its point.
NUMBER_ROOM = cython.declare(cython.int, 64)
# A sign, ten digits and a separator.
INT32_ROOM = cython.declare(cython.int, 12)
POWERS_OF_TEN = cython.declare(cython.double[23])
POWERS_OF_TEN[:] = [float(10**exponent) for exponent in range(23)]
# The digits of 0..9999, right-aligned and zero-filled, as they lie in memory.
FOUR_DIGITS = cython.declare(cython.uint[10000])


@cython.cfunc
def _tabulate_digits() -> cython.void:
    number: cython.uint
    for number in range(10000):
        high = number // 1000 | (number // 100 % 10) << 8
        FOUR_DIGITS[number] = 0x30303030 | high | (number // 10 % 10) << 16 | (number % 10) << 24


_tabulate_digits()


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _format_small(out: cython.p_char, value: cython.uint) -> cython.p_char:
    """Write a value under 10000, with no branch on its length, which is hard to predict."""
    length: cython.int = 1 + (value > 9) + (value > 99) + (value > 999)
    digits: cython.uint = FOUR_DIGITS[value] >> (32 - 8 * length)
    memcpy(out, cython.address(digits), 4)
    return out + length


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _format_int(out: cython.p_char, value: cython.longlong) -> cython.p_char:
    size: cython.ulonglong = value
    if value < 0:
        out[0] = ord("-")
        out, size = out + 1, 0 - size
    if size < 10000:
        return _format_small(out, size)
    out = _format_int(out, size // 10000)
    memcpy(out, cython.address(FOUR_DIGITS[size % 10000]), 4)
    return out + 4


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _format_decimal(
    out: cython.p_char, scaled: cython.double, decimals: cython.int
) -> cython.p_char:
    """Write `scaled / 10**decimals`, rounded to that many decimals, and always with its point."""
    digits = cython.cast(cython.longlong, nearbyint(scaled))
    if 0 < decimals <= 4 and digits < 100_000_000:
        # Dividing by a constant is several times quicker, so pad to four decimals and drop some.
        digits *= cython.cast(cython.longlong, POWERS_OF_TEN[4 - decimals])
        out = _format_int(out, digits // 10000)
        out[0] = ord(".")
        memcpy(out + 1, cython.address(FOUR_DIGITS[digits % 10000]), 4)
        return out + 1 + decimals
    unit = cython.cast(cython.longlong, POWERS_OF_TEN[decimals])
    point = _format_int(out, digits // unit)
    # Adding the unit keeps the fraction's leading zeros; the point then replaces its 1.
    out = _format_int(point, unit + digits % unit)
    point[0] = ord(".")
    return out


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _trim_zeros(end: cython.p_char) -> cython.p_char:
    """Return the end of a decimal without its trailing zeros, or its point if nothing follows."""
    while (end - 1)[0] == ord("0"):
        end -= 1
    return end - ((end - 1)[0] == ord("."))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _format_float(out: cython.p_char, value: cython.float, digits: cython.int) -> cython.p_char:
    size: cython.double = fabs(value)
    if digits > 7 or (size != 0 and not 1e-15 <= size < POWERS_OF_TEN[digits] - 1):
        return out + print_double(out, NUMBER_ROOM, b"%.*g", digits, value)
    decimals: cython.int = 0
    while size != 0 and size * POWERS_OF_TEN[decimals] < POWERS_OF_TEN[digits - 1]:
        decimals += 1
    scaled: cython.double = size * POWERS_OF_TEN[decimals]
    # A float32 times 10**12 or less is exact in float64, so it rounds only once. A larger power
    # errs in the last bit, which matters only beside a tie. A carry may change the notation.
    beside_tie: cython.bint = decimals > 12 and fabs(scaled - nearbyint(scaled)) > 0.499999
    if beside_tie or scaled > POWERS_OF_TEN[digits] - 1:
        return out + print_double(out, NUMBER_ROOM, b"%.*g", digits, value)
    if signbit(value):
        out[0] = ord("-")
        out += 1
    exponent: cython.int = decimals + 1 - digits
    if exponent <= 4:
        return _trim_zeros(_format_decimal(out, scaled, decimals))
    out = _trim_zeros(_format_decimal(out, scaled, digits - 1))
    memcpy(out, cython.address(FOUR_DIGITS[exponent]), 4)
    memcpy(out, b"e-", 2)
    return out + 4


@cython.final
@cython.cclass
class Sink:
    """Holds the bytes `data[:size]`. Every `put_` method makes its own room."""

    if TYPE_CHECKING:
        data: cython.p_char
        size: int
        capacity: int

    def __dealloc__(self) -> None:
        free(self.data)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def reserve(self, count: cython.Py_ssize_t) -> cython.int:
        """Make room for `count` more bytes, which may move `data`."""
        if self.size + count >= self.capacity:
            capacity = self.size + self.size // 2 + count + 256
            grown = cython.cast(cython.p_char, realloc(self.data, capacity))
            if not grown:
                with cython.gil:
                    raise MemoryError
            self.data, self.capacity = grown, capacity
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def append(self, text: cython.p_const_char, count: cython.Py_ssize_t) -> cython.int:
        if count > 0:
            self.reserve(count)
            memcpy(self.data + self.size, text, count)
            self.size += count
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_char(self, byte: cython.char) -> cython.int:
        self.reserve(1)
        self.data[self.size] = byte
        self.size += 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_repeated(self, byte: cython.char, count: cython.Py_ssize_t) -> cython.int:
        if count > 0:
            self.reserve(count)
            memset(self.data + self.size, byte, count)
            self.size += count
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_text(self, text: cython.p_const_char) -> cython.int:
        """Write a string that ends in a zero byte, such as a literal."""
        return self.append(text, strlen(text))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_int(self, value: cython.longlong) -> cython.int:
        self.reserve(NUMBER_ROOM)
        self.size = _format_int(self.data + self.size, value) - self.data
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_ints(
        self, values: cython.p_const_int, count: cython.Py_ssize_t, separator: cython.char
    ) -> cython.int:
        """Write the values with the separator between them."""
        self.reserve(INT32_ROOM * count)
        out = self.data + self.size
        for index in range(count):
            value: cython.int = values[index]
            out = _format_small(out, value) if 0 <= value < 10000 else _format_int(out, value)
            out[0] = separator
            out += 1
        self.size = out - self.data - (count > 0)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_float(self, value: cython.float, digits: cython.int) -> cython.int:
        """Write C's `%g` with 1 to 17 significant digits."""
        self.reserve(NUMBER_ROOM)
        self.size = _format_float(self.data + self.size, value, min(max(digits, 1), 17)) - self.data
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_fixed(self, value: cython.float, decimals: cython.int) -> cython.int:
        """Write C's `%.*f`."""
        room: cython.int = NUMBER_ROOM + max(decimals, 0)
        self.reserve(room)
        out = self.data + self.size
        if signbit(value) or not (value < 1e9 and 0 < decimals < 10):
            out += print_double(out, room, b"%.*f", decimals, value)
        else:
            # The product is exact in float64, so it rounds only once.
            out = _format_decimal(out, value * POWERS_OF_TEN[decimals], decimals)
        self.size = out - self.data
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def put_fields(self, values: cython.p_const_void, count: cython.Py_ssize_t) -> cython.int:
        """Write int32 or float32 values in Kaldi's binary form, each after a byte for its size."""
        self.reserve(5 * count)
        out = self.data + self.size
        for index in range(count):
            out[5 * index] = 4
            memcpy(out + 5 * index + 1, cython.cast(cython.p_const_char, values) + 4 * index, 4)
        self.size += 5 * count
        return 0

    @cython.ccall
    def write(self, text: bytes) -> object:
        return self.append(text, len(text))

    @cython.ccall
    def write_text(self, text: str) -> object:
        size: cython.Py_ssize_t = 0
        if text.isascii():  # Its characters are then its bytes, which need no copy.
            characters = PyUnicode_AsUTF8AndSize(text, cython.address(size))
            return self.append(characters, size)
        return self.write(text.encode("utf-8", "surrogateescape"))

    def write_entry(
        self, key: str, write_value: Callable[[Sink, Any, bool], object], value: Any, binary: bool
    ) -> int:
        """Write an archive's entry whole or not at all, and return the new size."""
        start: cython.Py_ssize_t = self.size
        try:
            self.write_text(key)
            lowest: cython.uchar = 0xFF if self.size > start else 0
            for index in range(start, self.size):
                lowest = min(lowest, cython.cast(cython.uchar, self.data[index]))
            if lowest <= ord(" "):
                raise KaldiPyError(f"'{printable(key)}' cannot be a key: it must be one word")
            self.put_char(ord(" "))
            write_value(self, value, binary)
        except BaseException:
            self.size = start
            raise
        return self.size

    def take(self) -> bytes:
        """Return the content, leaving the buffer empty."""
        content = self.data[: self.size] if self.size else b""
        self.size = 0
        return content

    def drain(self, write: Callable[[memoryview], object]) -> None:
        """Lend the content to `write` without copying it, leaving the buffer empty."""
        size, self.size = self.size, 0
        if size:
            write(PyMemoryView_FromMemory(self.data, size, PyBUF_READ))
