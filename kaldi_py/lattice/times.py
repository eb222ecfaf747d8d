"""The frame at which each state lies."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def state_times(
    lattice: Lattice, times: cython.pointer[vector[cython.int]], strict: cython.bint = True
) -> cython.int:
    """Fill `times` for a sorted lattice, and return the frames of its longest complete path.

    A state that cannot be reached gets -1. One reached after different numbers of frames is
    refused if `strict`, and otherwise gets the first of them, as in Kaldi.
    """
    times.assign(lattice.num_states, -1)
    if lattice.start < 0:
        return 0
    frame = times.data()
    frame[lattice.start] = 0
    frames: cython.int = 0
    for state in range(lattice.start, lattice.num_states):
        if frame[state] < 0:
            continue
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            target = lattice.arcs[index].target
            end: cython.int = frame[state] + lattice.arcs[index].ids_count
            if frame[target] < 0:
                frame[target] = end
            elif strict and frame[target] != end:
                with cython.gil:
                    raise KaldiPyError(
                        f"the lattice has no consistent times: paths of {frame[target]} and "
                        f"{end} frames reach the same state"
                    )
        if lattice.is_final(state):
            frames = max(frames, frame[state] + lattice.finals[state].ids_count)
    return frames


@cython.ccall
@cython.nogil
@cython.exceptval(-1, check=False)
def num_frames(lattice: Lattice) -> cython.int:
    """Count the frames of the lattice's paths. Sorts the lattice if need be."""
    require_sorted(lattice)
    times = vector[cython.int]()
    return state_times(lattice, cython.address(times))
