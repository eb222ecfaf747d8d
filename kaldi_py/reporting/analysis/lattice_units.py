"""Lattices in the units that the report counts, and their paths' errors."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc
from cython.cimports.kaldi_py.lattice.search.paths import Paths
from cython.cimports.kaldi_py.metrics.edit_distance import Aligner
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@cython.final
@cython.cclass
class UnitScorer:
    """Units are numbers from 1 to `num_units`. One thread may use it at a time."""

    def __init__(self, spellings: dict[int, list[int]], num_units: int) -> None:
        """`spellings` has the units of each word: none if it is ignored, or its characters."""
        self.spellings: Any = spellings
        self.aligner = Aligner(num_units + 1, True)

    def respelled(self, lattice: Lattice) -> Lattice:
        """The same paths at the same costs, with units for words and no transition-ids."""
        result: Lattice = Lattice.__new__(Lattice)
        result.start = lattice.start
        for state in range(lattice.num_states):
            final: Arc = lattice.finals[state]
            result.add_state()
            result.finals[state] = make_arc(0, -1, final.graph, final.acoustic)
        for state in range(lattice.num_states):
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                self._add_chain(result, state, lattice.arcs[index])
        result.finish()
        return result

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _add_chain(self, lattice: Lattice, source: cython.int, arc: Arc) -> cython.int:
        """An arc per unit, of which the last has the costs."""
        if arc.word and not self.spellings.count(arc.word):
            raise KeyError(arc.word)
        last: cython.int = 0
        for unit in self.spellings[arc.word]:
            if last:
                between = lattice.add_state()
                lattice.add_arc(source, make_arc(last, between, 0, 0))
                source = between
            last = unit
        return lattice.add_arc(source, make_arc(last, arc.target, arc.graph, arc.acoustic))

    def path_errors(self, paths: Paths, reference: vector[cython.int]) -> list[int]:
        errors = []
        units = vector[cython.int]()
        for rank in range(paths.final_states.size()):
            units.clear()
            for place in range(paths.bounds[rank], paths.bounds[rank + 1]):
                unit: cython.int = paths.lattice.arcs[paths.arcs[place]].word
                if unit:
                    units.push_back(unit)
            errors.append(
                self.aligner.align(reference.data(), reference.size(), units.data(), units.size())
            )
        return errors

    def steps(self, reference: vector[cython.int], hypothesis: vector[cython.int]) -> str:
        """A letter per step: C, S, I or D."""
        self.aligner.align(reference.data(), reference.size(), hypothesis.data(), hypothesis.size())
        return "".join([chr(step) for step in self.aligner.steps])
