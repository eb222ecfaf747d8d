"""Giving a determinized lattice back the acoustic cost of each frame."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.forms import to_frames
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.times import state_times
from cython.cimports.libc.math import fabs
from cython.cimports.libcpp.unordered_map import unordered_map
from cython.cimports.libcpp.vector import vector


@cython.final
@cython.cclass
class FrameCosts:
    """The acoustic cost of each transition-id at each frame of a state-level lattice.

    Only a decoder's raw output has such costs. In other lattices the costs of a word lie on one
    of its frames, and `spread` leaves them so.
    """

    sums: unordered_map[cython.longlong, cython.float]
    counts: unordered_map[cython.longlong, cython.int]
    known: cython.bint

    def __init__(self, lattice: Lattice) -> None:
        if not lattice.compact:
            with cython.nogil:
                self.known = self._collect(lattice)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _collect(self, frames: Lattice) -> cython.bint:
        require_sorted(frames)
        times = vector[cython.int]()
        state_times(frames, cython.address(times), False)
        for state in range(frames.num_states):
            if times[state] < 0:
                continue
            if frames.is_final(state) and frames.finals[state].acoustic != 0:
                return False
            for index in range(frames.first_arc[state], frames.first_arc[state + 1]):
                arc: Arc = frames.arcs[index]
                expected: cython.float = 0
                if arc.ids_count:
                    key = _key(times[state], frames.ids[arc.ids_start])
                    self.sums[key] += arc.acoustic
                    self.counts[key] += 1
                    expected = self.sums[key] / self.counts[key]
                on_time: cython.bint = times[arc.target] == times[state] + arc.ids_count
                if not (on_time and fabs(arc.acoustic - expected) <= 0.01):
                    return False
        return True

    def spread(self, lattice: Lattice) -> Lattice:
        """The sorted frame form of a lattice whose paths are among those of the original."""
        frames: Lattice = to_frames(lattice)
        times = vector[cython.int]()
        with cython.nogil:
            require_sorted(frames)
            state_times(frames, cython.address(times), False)
            for state in range(frames.num_states * self.known):
                for index in range(frames.first_arc[state], frames.first_arc[state + 1]):
                    arc = frames.arcs.data() + index
                    arc.acoustic = 0
                    if arc.ids_count:
                        key = _key(times[state], frames.ids[arc.ids_start])
                        arc.acoustic = self.sums[key] / self.counts[key]
                if frames.is_final(state):
                    frames.finals[state].acoustic = 0
            frames.marked_sorted = not self.known
        return frames


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _key(frame: cython.longlong, transition_id: cython.uint) -> cython.longlong:
    return frame << 32 | transition_id
