"""Sequences of integers as stretches of one growing pool, so that they can share memory."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.native.spans import Span
from cython.cimports.libc.string import memcpy
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _copy_to_end(pool: cython.pointer[vector[cython.int]], span: Span) -> cython.int:
    start: cython.Py_ssize_t = pool.size()
    if start + span.count > 500_000_000:
        with cython.gil:
            raise KaldiPyError("the work needs over 500 million transition-ids, the limit")
    pool.resize(start + span.count)
    memcpy(pool.data() + start, pool.data() + span.start, 4 * span.count)
    return start


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def extend(
    pool: cython.pointer[vector[cython.int]], head: cython.pointer[Span], tail: Span
) -> cython.int:
    """Make `head` the two joined. Copies only what is not in place already."""
    if head.count == 0:
        head.start = tail.start
    elif tail.count and head.start + head.count != tail.start:
        if head.start + head.count != cython.cast(cython.int, pool.size()):
            head.start = _copy_to_end(pool, head[0])
        _copy_to_end(pool, tail)
    head.count += tail.count
    return 0
