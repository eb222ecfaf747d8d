"""Numbers to and from text, equal to the C library's results and several times faster.

A formatter returns the end of what it wrote and needs 16 bytes of room per number. A parser
returns the end of what it read, or NULL; its text must end in a byte that is no part of a number.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.math import fabs, nearbyint, signbit
from cython.cimports.libc.stdio import snprintf
from cython.cimports.libc.stdlib import strtod
from cython.cimports.libc.string import memcpy

POWERS_OF_TEN = cython.declare(cython.double[16])
POWERS_OF_TEN[:] = [float(10**exponent) for exponent in range(16)]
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
@cython.nogil
@cython.exceptval(check=False)
def is_space(byte: cython.uchar) -> cython.bint:
    return byte == 32 or 9 <= byte <= 13


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def skip_blanks(cursor: cython.p_const_char) -> cython.p_const_char:
    while cursor[0] in b" \t\r":
        cursor += 1
    return cursor


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _format_small(out: cython.p_char, value: cython.uint) -> cython.p_char:
    """For values under 10000. There is no branch on the length, which is hard to predict."""
    length: cython.int = 1 + (value > 9) + (value > 99) + (value > 999)
    digits: cython.uint = FOUR_DIGITS[value] >> (32 - 8 * length)
    memcpy(out, cython.address(digits), 4)
    return out + length


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def format_int(out: cython.p_char, value: cython.longlong) -> cython.p_char:
    if value < 0:
        out[0] = ord("-")
        return format_int(out + 1, -value)
    if value < 10000:
        return _format_small(out, value)
    out = format_int(out, value // 10000)
    memcpy(out, cython.address(FOUR_DIGITS[value % 10000]), 4)
    return out + 4


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def format_ints(
    out: cython.p_char, values: cython.p_const_int, count: cython.Py_ssize_t, separator: cython.char
) -> cython.p_char:
    """Each value is followed by the separator."""
    for index in range(count):
        value: cython.int = values[index]
        out = _format_small(out, value) if 0 <= value < 10000 else format_int(out, value)
        out[0] = separator
        out += 1
    return out


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def format_float(out: cython.p_char, value: cython.float, digits: cython.int) -> cython.p_char:
    """C's `%g` with at most 7 significant digits."""
    size: cython.double = fabs(value)
    if size != 0 and not 0.001 <= size < POWERS_OF_TEN[digits] - 1:
        return out + snprintf(out, 16, "%.*g", digits, cython.cast(cython.double, value))
    if signbit(value):
        out[0] = ord("-")
        out += 1
    if size == 0:
        return _format_small(out, 0)
    # A float32 times a power of ten this small is exact in float64, so it rounds only once.
    decimals: cython.int = 0
    while size * POWERS_OF_TEN[decimals] < POWERS_OF_TEN[digits - 1]:
        decimals += 1
    scaled = cython.cast(cython.uint, nearbyint(size * POWERS_OF_TEN[decimals]))
    unit = cython.cast(cython.uint, POWERS_OF_TEN[decimals])
    out = format_int(out, scaled // unit)
    if scaled % unit:
        # Adding the unit keeps the fraction's leading zeros; the point then replaces its 1.
        point = out
        out = format_int(out, unit + scaled % unit)
        point[0] = ord(".")
        while (out - 1)[0] == ord("0"):
            out -= 1
    return out


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def parse_int(text: cython.p_const_char, value: cython.p_int) -> cython.p_const_char:
    negative: cython.bint = text[0] == ord("-")
    if negative or text[0] == ord("+"):
        text += 1
    first = text
    total: cython.longlong = 0
    while ord("0") <= text[0] <= ord("9"):
        total = total * 10 + (text[0] - ord("0"))
        if total > 0x7FFFFFFF + cython.cast(cython.longlong, negative):
            return cython.NULL
        text += 1
    if text == first:
        return cython.NULL
    value[0] = -total if negative else total
    return text


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _eight_bytes(text: cython.p_const_char) -> cython.ulonglong:
    word: cython.ulonglong = 0
    memcpy(cython.address(word), text, 8)
    return word


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def parse_ints(
    text: cython.p_const_char, separator: cython.char, values: cython.p_int, count: cython.p_int
) -> cython.p_const_char:
    """One or more integers between single separators. Reads up to 8 bytes past their end."""
    found: cython.int = 0
    one: cython.ulonglong = 1
    while True:
        first = text
        text = parse_int(text, values + found)
        if not text:
            return cython.NULL
        found += 1
        if text[0] != separator:
            count[0] = found
            return text
        text += 1
        # Alignments repeat an id for as long as an HMM state lasts, so try that first.
        length = text - first
        if length < 8:
            mask: cython.ulonglong = (one << (8 * length)) - 1
            spelling = _eight_bytes(first)
            value = values[found - 1]
            while (_eight_bytes(text) ^ spelling) & mask == 0:
                values[found] = value
                found += 1
                text += length


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def parse_double(text: cython.p_const_char, value: cython.p_double) -> cython.p_const_char:
    negative: cython.bint = text[0] == ord("-")
    cursor = text + negative
    mantissa: cython.longlong = 0
    digits: cython.int = 0
    point: cython.int = -1
    while digits < 16:
        if ord("0") <= cursor[0] <= ord("9"):
            mantissa = mantissa * 10 + (cursor[0] - ord("0"))
            digits += 1
        elif cursor[0] == ord(".") and point < 0:
            point = digits
        else:
            break
        cursor += 1
    if 0 < digits < 16 and cursor[0] not in b"eExX":
        # Both operands are exact, so the quotient is correctly rounded (Clinger, 1990).
        size: cython.double = mantissa / POWERS_OF_TEN[digits - point if point >= 0 else 0]
        value[0] = -size if negative else size
        return cursor
    if is_space(text[0]):
        return cython.NULL
    end: cython.p_char = cython.NULL
    value[0] = strtod(text, cython.address(end))
    return end if end != text else cython.NULL


@cython.ccall
@cython.nogil
@cython.exceptval(check=False)
def to_float32(value: cython.double) -> cython.float:
    """Round as Kaldi does when it stores a value in a BaseFloat."""
    return cython.cast(cython.float, value)
