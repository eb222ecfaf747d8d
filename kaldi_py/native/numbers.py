"""Parses numbers, with the C library's results and several times its speed, in any locale.

A parser returns the end of what it read, or NULL. Its text must end in a byte that is no part of
a number. `Sink` does the formatting.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.c_locale import LC_ALL_MASK, locale_t, newlocale, uselocale
from cython.cimports.libc.stdio import snprintf
from cython.cimports.libc.stdlib import strtod
from cython.cimports.libc.string import memcpy

POWERS_OF_TEN = cython.declare(cython.double[16])
POWERS_OF_TEN[:] = [float(10**exponent) for exponent in range(16)]
C_LOCALE = cython.declare(locale_t, newlocale(LC_ALL_MASK, b"C", cython.NULL))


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
@cython.nogil
@cython.exceptval(check=False)
def print_double(
    out: cython.p_char,
    room: cython.int,
    layout: cython.p_const_char,
    precision: cython.int,
    value: cython.double,
) -> cython.int:
    """Call `snprintf` with a `layout` such as `%.*g`, writing a decimal point in any locale."""
    outer = uselocale(C_LOCALE)
    length: cython.int = snprintf(out, room, layout, precision, value)
    uselocale(outer)
    return length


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
    """Parse integers between single separators, looking up to 8 bytes past their end."""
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
    outer = uselocale(C_LOCALE)
    value[0] = strtod(text, cython.address(end))
    uselocale(outer)
    return end if end != text else cython.NULL


@cython.ccall
@cython.nogil
@cython.exceptval(check=False)
def to_float32(value: cython.double) -> cython.float:
    """Round as Kaldi does when it stores a value in a BaseFloat."""
    return cython.cast(cython.float, value)
