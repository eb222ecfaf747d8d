"""Giving a determinized lattice back the acoustic cost of each frame."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.forms import to_frames
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.times import state_times
from cython.cimports.kaldi_py.native.hash_tables import IntMap
from cython.cimports.kaldi_py.native.interner import pack
from cython.cimports.libc.math import fabs
from cython.cimports.libcpp.vector import vector


@cython.final
@cython.cclass
class FrameCosts:
    """The acoustic cost of each transition-id at each frame of a state-level lattice.

    Only a decoder's raw output has such costs. In other lattices the costs of a word lie on one
    of its frames, and `spread` leaves them so.
    """

    # The sum and the count for a frame and a transition-id lie at the number that `places` gives.
    places: IntMap
    sums: vector[cython.float]
    counts: vector[cython.int]
    known: cython.bint

    def __init__(self, lattice: Lattice) -> None:
        self.places = IntMap()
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
                    key = pack(times[state], frames.ids[arc.ids_start])
                    place: cython.size_t = self.places.at(key, self.sums.size())[0]
                    if place == self.sums.size():
                        self.sums.push_back(0)
                        self.counts.push_back(0)
                    self.sums[place] += arc.acoustic
                    self.counts[place] += 1
                    expected = self.sums[place] / self.counts[place]
                on_time: cython.bint = times[arc.target] == times[state] + arc.ids_count
                if not (on_time and fabs(arc.acoustic - expected) <= 0.01):
                    return False
        return True

    def spread(self, lattice: Lattice) -> Lattice:
        """Return the sorted frame form of a lattice whose paths are among those of the original."""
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
                        place = self.places.get(pack(times[state], frames.ids[arc.ids_start]), 0)
                        arc.acoustic = self.sums[place] / self.counts[place]
                if frames.is_final(state):
                    frames.finals[state].acoustic = 0
            frames.marked_sorted = not self.known
        return frames
