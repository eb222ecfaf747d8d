"""Lets a signal, or the failure of another thread, end a kernel that runs for long.

It also gives a command a clean end when C++ runs out of memory where no exception can be raised.
"""

from __future__ import annotations

import cython
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.kaldi_py.native.stopping import (
    PyThread_tss_create,
    PyThread_tss_get,
    PyThread_tss_set,
    set_terminate,
)
from cython.cimports.libc.errno import ENOMEM, errno
from cython.cimports.libc.stdlib import abort
from cython.cimports.posix.time import CLOCK_MONOTONIC, clock_gettime, timespec

from kaldi_py import errors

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


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _on_uncaught_exception() -> cython.void:
    if errno == ENOMEM:
        with cython.gil:
            if errors.out_of_memory:
                errors.out_of_memory()
    abort()


# The handler is the whole process's, so a program that imports us keeps its own.
if errors.out_of_memory:
    set_terminate(_on_uncaught_exception)
