"""Lets a signal, or the failure of another thread, end a kernel that runs for long."""

from __future__ import annotations

import cython
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.kaldi_py.native.stopping import (
    PyThread_tss_create,
    PyThread_tss_get,
    PyThread_tss_set,
)
from cython.cimports.posix.time import CLOCK_MONOTONIC, clock_gettime, timespec

# A tick is a sixteenth of a second. Taking the GIL that often costs nothing.
TICKS_PER_SECOND = cython.declare(cython.int, 16)
# Each thread's own note of the tick at which it last looked.
LAST_TICK = cython.declare(cython.Py_tss_t)
if PyThread_tss_create(cython.address(LAST_TICK)):
    raise MemoryError


@cython.cfunc
@cython.with_gil
@cython.exceptval(-1, check=False)
def _ask_python() -> cython.int:
    from kaldi_py.native.parallel import raise_if_cancelled

    raise_if_cancelled()
    return PyErr_CheckSignals()


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def check_stop() -> cython.int:
    """Raise what a pending signal's handler raises, or `Cancelled` in a task that was cancelled.

    A call reads the clock, so put it where it comes after some microseconds of work.
    """
    now = cython.declare(timespec)
    clock_gettime(CLOCK_MONOTONIC, cython.address(now))
    tick: cython.size_t = now.tv_sec * TICKS_PER_SECOND
    tick += now.tv_nsec // (1_000_000_000 // TICKS_PER_SECOND)
    last = cython.cast(cython.size_t, PyThread_tss_get(cython.address(LAST_TICK)))
    if tick == last:
        return 0
    PyThread_tss_set(cython.address(LAST_TICK), cython.cast(cython.p_void, tick))
    return _ask_python() if last else 0
