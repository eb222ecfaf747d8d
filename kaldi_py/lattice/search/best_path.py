"""The cheapest path, for many pairs of acoustic scale and word penalty in one sweep."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.native.simd import wide_loop
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.algorithm import reverse
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _cost(arc: Arc, lm: cython.float, scale: cython.float, penalty: cython.float) -> cython.double:
    """Weigh an arc, rounding each part to float32 as the tools of Kaldi's pipeline do."""
    graph: cython.float = arc.graph * lm + penalty
    acoustic: cython.float = arc.acoustic * scale
    return cython.cast(cython.double, graph) + acoustic


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _relax_arcs(search: PathSearch, lattice: Lattice) -> wide_loop:
    """Lower the costs along every arc in topological order, and list each state's arcs in.

    Linking them on the way spares the scoring grid the two passes of `list_incoming`.
    """
    cells: cython.Py_ssize_t = search.num_cells
    lm_scales, scales = search.lm_scales.data(), search.scales.data()
    for state in range(lattice.start, lattice.num_states):
        here = search.costs.data() + state * cells
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            arc: Arc = lattice.arcs[index]
            search.source[index], search.next_in[index] = state, search.first_in[arc.target]
            search.first_in[arc.target] = index
            there = search.costs.data() + arc.target * cells
            penalties = search.penalties.data() if arc.word else search.zeros.data()
            # Keeping no back-pointers leaves a loop that the compiler vectorises.
            for cell in range(cells):
                cost = here[cell] + _cost(arc, lm_scales[cell], scales[cell], penalties[cell])
                there[cell] = cost if cost < there[cell] else there[cell]


@cython.cclass
class PathSearch:
    """Call `sweep`, then `trace` for each cell. One thread may use it at a time."""

    if TYPE_CHECKING:
        zeros: vector[float]
        costs: vector[float]
        first_in: vector[int]
        next_in: vector[int]
        source: vector[int]
        final_states: vector[int]
        path: vector[int]

    def __init__(
        self, cells: Sequence[tuple[float, float]] = ((1.0, 0.0),), lm_scales: Sequence[float] = ()
    ) -> None:
        """Prepare to search cells, each an acoustic scale and a penalty, at an LM scale of 1."""
        self.num_cells = len(cells)
        self.scales: Any = [cell[0] for cell in cells]
        self.penalties: Any = [cell[1] for cell in cells]
        self.lm_scales: Any = list(lm_scales) or [1] * len(cells)
        self.zeros.assign(self.num_cells, 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def sweep(self, lattice: Lattice) -> cython.int:
        """Find each state's best cost in every cell. Sorts the lattice if need be."""
        lattice.check_costs()
        require_sorted(lattice)
        cells: cython.Py_ssize_t = self.num_cells
        self.costs.assign(lattice.num_states * cells, INFINITY)
        self.first_in.assign(lattice.num_states, -1)
        self.next_in.resize(lattice.arcs.size())
        self.source.resize(lattice.arcs.size())
        self.final_states.clear()
        if lattice.start < 0:
            return 0
        for cell in range(cells):
            self.costs[lattice.start * cells + cell] = 0
        for state in range(lattice.start, lattice.num_states):
            if lattice.is_final(state):
                self.final_states.push_back(state)
        _relax_arcs(self, lattice)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-2, check=False)
    def trace(self, lattice: Lattice, cell: cython.int) -> cython.int:
        """Put the best path's arcs in `path` and return its final state, or -1 if there is none.

        Ties go as in Kaldi: to the lowest state, then to its first arc of least own cost.
        """
        cells: cython.Py_ssize_t = self.num_cells
        costs = self.costs.data() + cell
        lm, scale, penalty = self.lm_scales[cell], self.scales[cell], self.penalties[cell]
        self.path.clear()
        final_state: cython.int = -1
        best: cython.double = INFINITY
        for state in self.final_states:
            total = costs[state * cells] + _cost(lattice.finals[state], lm, scale, 0)
            if total < best:
                best, final_state = total, state
        state = final_state
        while state > lattice.start and final_state >= 0:
            chosen: cython.int = -1
            index: cython.int = self.first_in[state]
            # The list runs from the last arc to the first.
            while index >= 0:
                arc: Arc = lattice.arcs[index]
                own = _cost(arc, lm, scale, penalty if arc.word else 0)
                if costs[self.source[index] * cells] + own == costs[state * cells] and (
                    chosen < 0 or self.source[index] != self.source[chosen] or own <= best
                ):
                    chosen, best = index, own
                index = self.next_in[index]
            self.path.push_back(chosen)
            state = self.source[chosen]
        reverse(self.path.begin(), self.path.end())
        return final_state


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def extract_path(
    lattice: Lattice,
    path: cython.pointer[vector[cython.int]],
    final_state: cython.int,
    linear: Lattice,
) -> cython.int:
    """Make `linear` the lattice of just these arcs, with states 0 to n."""
    linear.clear()
    linear.compact = lattice.compact
    linear.start = linear.add_state()
    for index in path[0]:
        arc: Arc = lattice.arcs[index]
        arc.ids_start = linear.add_ids(lattice.ids.data() + arc.ids_start, arc.ids_count)
        arc.target = linear.add_state()
        linear.add_arc(arc.target - 1, arc)
    arc = lattice.finals[final_state]
    arc.ids_start = linear.add_ids(lattice.ids.data() + arc.ids_start, arc.ids_count)
    linear.finals[linear.num_states - 1] = arc
    return linear.finish()


@cython.ccall
def best_path(lattice: Lattice) -> Lattice:
    """Return the cheapest path as a lattice, empty if there is none. Sorts if need be."""
    search: PathSearch = PathSearch()
    linear: Lattice = Lattice.__new__(Lattice)
    with cython.nogil:
        search.sweep(lattice)
        final_state = search.trace(lattice, 0)
        if final_state >= 0:
            extract_path(lattice, cython.address(search.path), final_state, linear)
    return linear
