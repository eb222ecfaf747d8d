"""Hashing and comparing costs and transition-ids, to find states that can be merged."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import fmax, fmin
from cython.cimports.libc.string import memcpy


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def mix(code: cython.ulonglong, value: cython.ulonglong) -> cython.ulonglong:
    """Fold a value into a hash code. The high half of the result is the better mixed."""
    odd: cython.ulonglong = 0x4F1BBCDCBFA53E0B
    return (code + (code >> 32) + value + 1) * odd


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def hash_ids(ids: cython.p_const_int, count: cython.int) -> cython.ulonglong:
    """Takes four ids at a step. The last step may overlap the one before."""
    code: cython.ulonglong = count
    if count < 4:
        for index in range(count):
            code = mix(code, ids[index])
        return code
    pairs = cython.declare(cython.ulonglong[2])
    for index in range(0, count, 4):
        memcpy(pairs, ids + min(index, count - 4), 16)
        code = 33 * code + mix(pairs[0], pairs[1] * 0x61C88647)
    return code


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def cost_cell(graph: cython.float, acoustic: cython.float, delta: cython.float) -> cython.longlong:
    """Return a number that costs within `delta` of each other nearly always share.

    When they straddle a border, two states stay apart that could have been one, which changes no
    path. The odd factors keep round costs off the borders.
    """
    cell = (graph + 0.7371 * acoustic) / (0.1237 + 253 * delta) + 0.5
    return cython.cast(cython.longlong, fmin(fmax(cell + 1e9, 0), 1e18))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def costs_match(
    graph_gap: cython.float, acoustic_gap: cython.float, delta: cython.float
) -> cython.bint:
    """Say whether both gaps are small. Kaldi compares only totals, which can mix up splits."""
    return -delta <= graph_gap <= delta and -delta <= acoustic_gap <= delta


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def common_length(
    one: cython.p_const_int, other: cython.p_const_int, limit: cython.int
) -> cython.int:
    """Count the ids that two strings start with in common, up to `limit`."""
    length: cython.int = 0
    while length < limit and one[length] == other[length]:
        length += 1
    return length
