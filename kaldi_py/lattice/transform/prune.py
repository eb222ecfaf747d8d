"""Beam pruning: keeping the arcs on paths that cost at most `beam` more than the best."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, not_final
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False


@cython.final
@cython.cclass
class Pruner:
    """Keeps its working memory between calls. One thread may use it at a time."""

    if TYPE_CHECKING:
        arc_costs: vector[float]
        forward: vector[float]
        backward: vector[float]
        new_state: vector[int]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def prune_into(
        self,
        lattice: Lattice,
        acoustic_scale: cython.float,
        penalty: cython.float,
        beam: cython.float,
        pruned: Lattice,
    ) -> cython.int:
        """Do what Kaldi's scale, add-penalty and prune do in turn, to a sorted `lattice`."""
        self.acoustic_scale, self.penalty = acoustic_scale, penalty
        pruned.clear()
        pruned.compact = lattice.compact
        if lattice.start < 0:
            return 0
        best = self._sweep_forward(lattice)
        if best == INFINITY:
            return 0
        self.cutoff = best + beam
        # Kaldi's pruning clears the header's mark when it cuts an arc.
        pruned.marked_sorted = not self._sweep_backward(lattice)
        return self._copy_survivors(lattice, pruned)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _weigh(self, arc: cython.pointer[Arc]) -> cython.int:
        if arc.word:
            arc.graph += self.penalty
        if arc.acoustic != INFINITY:
            arc.acoustic *= self.acoustic_scale
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _cost(self, arc: Arc) -> cython.double:
        self._weigh(cython.address(arc))
        return cython.cast(cython.double, arc.graph) + arc.acoustic

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def _sweep_forward(self, lattice: Lattice) -> cython.double:
        """Return the cost of the best path."""
        self.arc_costs.resize(lattice.arcs.size())
        self.forward.assign(lattice.num_states, INFINITY)
        self.backward.resize(lattice.num_states)
        forward = self.forward.data()
        forward[lattice.start] = 0
        best: cython.double = INFINITY
        for state in range(lattice.num_states):
            here = forward[state]
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                cost = self._cost(lattice.arcs[index])
                target = lattice.arcs[index].target
                self.arc_costs[index] = cost
                forward[target] = min(forward[target], here + cost)
            self.backward[state] = self._cost(lattice.finals[state])
            best = min(best, here + self.backward[state])
        return best

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _keeps_final(self, lattice: Lattice, state: cython.int) -> cython.bint:
        cost = self.forward[state] + self._cost(lattice.finals[state])
        return cost <= self.cutoff and lattice.is_final(state)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _sweep_backward(self, lattice: Lattice) -> cython.bint:
        """Turn `arc_costs` into the cost of the best path through each arc. True if any is cut.

        `new_state` becomes -1 for a state with a way to the end within the beam, else -2.
        """
        self.new_state.resize(lattice.num_states)
        cuts: cython.bint = False
        for state in range(lattice.num_states - 1, -1, -1):
            here, rest = self.forward[state], self.backward[state]
            ends: cython.bint = self._keeps_final(lattice, state)
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                target = lattice.arcs[index].target
                cost = self.arc_costs[index] + self.backward[target]
                rest = min(rest, cost)
                self.arc_costs[index] = here + cost
                kept: cython.bint = here + cost <= self.cutoff
                cuts |= not kept
                ends |= kept & (self.new_state[target] == -1)
            self.backward[state] = rest
            self.new_state[state] = ends - 2
        return cuts

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _copy_survivors(self, lattice: Lattice, pruned: Lattice) -> cython.int:
        if self.new_state[lattice.start] == -2:
            return 0
        # A state is set to 0 when a kept arc reaches it, and numbered when its turn comes.
        self.new_state[lattice.start] = pruned.start = 0
        for state in range(lattice.start, lattice.num_states):
            if self.new_state[state] < 0:
                continue
            self.new_state[state] = pruned.num_states
            pruned.num_states += 1
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                target = lattice.arcs[index].target
                if self.arc_costs[index] <= self.cutoff and self.new_state[target] != -2:
                    self.new_state[target] = 0
                    pruned.arcs.push_back(lattice.arcs[index])
                    self._weigh(cython.address(pruned.arcs.back()))
            pruned.first_arc.push_back(pruned.arcs.size())
            if self._keeps_final(lattice, state):
                pruned.finals.push_back(lattice.finals[state])
                self._weigh(cython.address(pruned.finals.back()))
            else:
                pruned.finals.push_back(not_final())
        num_ids: cython.size_t = 0
        for position in range(pruned.arcs.size()):
            pruned.arcs[position].target = self.new_state[pruned.arcs[position].target]
            num_ids += pruned.arcs[position].ids_count
        if not lattice.ids.empty():
            for state in range(pruned.num_states):
                num_ids += pruned.finals[state].ids_count
            pruned.ids.reserve(min(num_ids, lattice.ids.size()))
            _take_ids(cython.address(pruned.arcs), lattice, pruned)
            _take_ids(cython.address(pruned.finals), lattice, pruned)
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _take_ids(arcs: cython.pointer[vector[Arc]], lattice: Lattice, pruned: Lattice) -> cython.int:
    for index in range(arcs.size()):
        arc = arcs.data() + index
        arc.ids_start = pruned.add_ids(lattice.ids.data() + arc.ids_start, arc.ids_count)
    return 0


@cython.ccall
def prune(lattice: Lattice, beam: cython.float) -> Lattice:
    """Return a pruned copy, empty if no path is complete. Sorts the input if need be."""
    if not beam >= 0:
        raise KaldiPyError(f"the beam must not be negative, but is {beam:g}")
    pruner: Pruner = Pruner.__new__(Pruner)
    pruned: Lattice = Lattice.__new__(Lattice)
    with cython.nogil:
        lattice.check_costs()
        require_sorted(lattice)
        # Adding -0.0 changes nothing, not even the sign of a zero.
        pruner.prune_into(lattice, 1, -0.0, beam, pruned)
    return pruned
