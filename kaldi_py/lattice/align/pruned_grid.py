"""Word alignment of a lattice as each cell of a grid weighs and prunes it, for the work of one.

Where words end does not depend on costs. So all that survives in any cell is cut into words once,
with each arc's number in place of its costs. For a cell, the cutting is then retraced along that
cell's arcs, in the aligner's own order, which gives the aligner's result to the bit.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.align.aligner import Segmenter, tidy
from cython.cimports.kaldi_py.lattice.align.pruned_grid import Survivor
from cython.cimports.kaldi_py.lattice.align.words import WordAligner
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, not_final
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.transform.prune import Pruner
from cython.cimports.libcpp.vector import vector

from kaldi_py.lattice.align.aligner import check_alignable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _with_number(arc: Arc, number: cython.int) -> Arc:
    """A float32 holds only 24 bits, so each cost takes half. A cut's graph cost is always 0."""
    arc.graph, arc.acoustic = 1 + (number >> 16), number & 0xFFFF
    return arc


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _number_of(arc: Arc) -> cython.int:
    return (cython.cast(cython.int, arc.graph) - 1 << 16) + cython.cast(cython.int, arc.acoustic)


@cython.final
@cython.cclass
class PrunedGrid:
    """Call `start`, then `align_into` for each cell. One thread may use it at a time.

    A cell is an acoustic scale and a penalty. Final weights are numbered after the arcs.
    """

    if TYPE_CHECKING:
        survivors: vector[Survivor]
        states: vector[int]
        unvisited: vector[int]

    def __init__(
        self, aligner: WordAligner, cells: Sequence[tuple[float, float]], beam: float
    ) -> None:
        self.aligner, self.beam, self.prunings = aligner, beam, 0
        self.scales: Any = [scale for scale, _ in cells]
        self.penalties: Any = [penalty for _, penalty in cells]
        self.pruner, self.numbered, self.pruned = Pruner(), Lattice(), Lattice()

    @cython.cfunc
    def start(self, lattice: Lattice) -> Any:
        """Return an `AlignedLattice` that tells the flaws of all cells, or None if it is huge."""
        kept: Lattice = Lattice()
        ids = vector[cython.int]()
        with cython.nogil:
            lattice.check_costs()
            require_sorted(lattice)
            # The ids are most of a lattice, so they are lent and never copied.
            ids.swap(lattice.ids)
            kept.assign(lattice)
            self._keep_survivors(kept)
            kept.ids.swap(ids)
        check_alignable(self.aligner.model, kept, needs_ids=True)
        self.whole = Segmenter(kept)
        with cython.nogil:
            self.is_ready = self.aligner.explore(self.whole, 5 * self.aligner.max_expand)
            self.whole.result.finish()
            lattice.ids.swap(kept.ids)
        return self.whole.outcome() if self.is_ready else None

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _prune(self, cell: cython.int) -> cython.int:
        scale, penalty = self.scales[cell], self.penalties[cell]
        self.pruner.prune_into(self.numbered, scale, penalty, self.beam, self.pruned)
        self.prunings += 1
        # Adding 0 turns -0 into 0, as the aligner does.
        for arc in self.pruned.arcs:
            self.survivors[arc.ids_start] = Survivor(
                self.prunings, arc.graph + 0.0, arc.acoustic + 0.0
            )
        for state in range(self.pruned.num_states):
            if self.pruned.is_final(state):
                arc = self.pruned.finals[state]
                self.survivors[arc.ids_start] = Survivor(
                    self.prunings, arc.graph + 0.0, arc.acoustic + 0.0
                )
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _keep_survivors(self, lattice: Lattice) -> cython.int:
        """Leave in a lattice without ids only what some cell keeps, with numbers for costs."""
        num_arcs: cython.int = lattice.arcs.size()
        # Pruning passes `ids_start` on untouched if there are no ids, so it can carry the number.
        self.numbered.assign(lattice)
        for index in range(num_arcs):
            self.numbered.arcs[index].ids_start = index
        for state in range(lattice.num_states):
            self.numbered.finals[state].ids_start = num_arcs + state
        self.prunings = 0
        self.survivors.assign(num_arcs + lattice.num_states, Survivor(0, 0, 0))
        for cell in range(cython.cast(cython.int, self.scales.size())):
            self._prune(cell)
        kept: cython.int = 0
        for state in range(lattice.num_states):
            for index in range(self.numbered.first_arc[state], self.numbered.first_arc[state + 1]):
                if self.survivors[index].pruning:
                    lattice.arcs[kept] = _with_number(lattice.arcs[index], index)
                    kept += 1
            lattice.first_arc[state + 1] = kept
            if self.survivors[num_arcs + state].pruning:
                lattice.finals[state] = _with_number(lattice.finals[state], num_arcs + state)
            else:
                lattice.finals[state] = not_final()
        lattice.arcs.resize(kept)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _retrace(self, aligned: Lattice) -> cython.bint:
        """Visit the positions that the last pruning leaves, as `LatticeAligner.explore` would."""
        aligned.clear()
        if self.pruned.start < 0:
            return True
        growth: cython.float = self.aligner.max_expand * self.pruned.num_states
        self.states.assign(self.whole.result.num_states, -1)
        aligned.start = self.states[0] = aligned.add_state()
        self.unvisited.assign(1, 0)
        first_arc = self.whole.result.first_arc.data()
        while not self.unvisited.empty():
            if growth > 0 and aligned.num_states - 1000 > growth:
                return False
            position: cython.int = self.unvisited.back()
            self.unvisited.pop_back()
            source = self.states[position]
            aligned.finals[source] = self.whole.result.finals[position]
            for index in range(first_arc[position], first_arc[position + 1]):
                arc: Arc = self.whole.result.arcs[index]
                if arc.graph:
                    survivor: Survivor = self.survivors[_number_of(arc)]
                    if survivor.pruning != self.prunings:
                        continue
                    arc.graph, arc.acoustic = survivor.graph, survivor.acoustic
                if self.states[arc.target] < 0:
                    self.states[arc.target] = aligned.add_state()
                    self.unvisited.push_back(arc.target)
                arc.target = self.states[arc.target]
                aligned.add_arc(source, arc)
        return True

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def align_into(self, cell: cython.int, aligned: Lattice) -> cython.bint:
        """Make a lattice whose arcs have their numbers of frames, but not their transition-ids.

        Return False where the aligner's `max_expand` may be met, which it then has to settle.
        """
        with cython.nogil:
            self._prune(cell)
            if not (self.is_ready and self._retrace(aligned)):
                return False
        # Ties between arcs go by their ids, which are lent for that long.
        aligned.ids.swap(self.whole.result.ids)
        tidy(aligned)
        aligned.ids.swap(self.whole.result.ids)
        return True
