"""OpenFst's standard transducers, such as G.fst, as flat arrays."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.fst.fst import FstArc
from cython.cimports.kaldi_py.native.cache import prefetch
from cython.cimports.libcpp.algorithm import stable_sort
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _reads_earlier(one: FstArc, other: FstArc) -> cython.bint:
    return one.input < other.input


@cython.final
@cython.cclass
class Fst:
    """State `s` has the arcs `arcs[first_arc[s]:first_arc[s + 1]]` and the cost `finals[s]`.

    `start` is -1 if there are no paths. Look-ups need the arcs sorted by input label.
    """

    if TYPE_CHECKING:
        first_arc: vector[int]
        arcs: vector[FstArc]
        finals: vector[float]

    def __cinit__(self) -> None:
        self.start = -1
        self.first_arc.push_back(0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def seek(self, state: cython.int, label: cython.int) -> cython.Py_ssize_t:
        """Return the state's first arc whose input is not below `label`, or its arcs' end."""
        low: cython.Py_ssize_t = self.first_arc[state]
        count: cython.Py_ssize_t = self.first_arc[state + 1] - low if label else 0
        arcs = self.arcs.data()
        # Halving by arithmetic leaves no branch to mispredict. Both next places are fetched early.
        while count > 1:
            half = count >> 1
            prefetch(arcs + low + (half >> 1))
            prefetch(arcs + low + half + (half >> 1))
            low += half if arcs[low + half - 1].input < label else 0
            count -= half
        return low + (count == 1 and arcs[low].input < label)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, state: cython.int, label: cython.int) -> cython.Py_ssize_t:
        """Return the state's first arc that reads `label`, or -1."""
        index = self.seek(state, label)
        if index < self.first_arc[state + 1] and self.arcs[index].input == label:
            return index
        return -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def sort_state(self, state: cython.int) -> cython.int:
        first: cython.Py_ssize_t = self.first_arc[state]
        end: cython.Py_ssize_t = self.first_arc[state + 1]
        for index in range(first + 1, end):
            if self.arcs[index].input < self.arcs[index - 1].input:
                stable_sort(self.arcs.data() + first, self.arcs.data() + end, _reads_earlier)
                break
        return 0

    def sort(self) -> None:
        for state in range(self.finals.size()):
            self.sort_state(state)

    def project(self, on_output: cython.bint = True) -> None:
        """Copy one side's labels to the other. The arcs may need sorting afterwards."""
        for index in range(self.arcs.size()):
            arc = self.arcs.data() + index
            if on_output:
                arc.input = arc.output
            else:
                arc.output = arc.input

    def silent_inputs(self) -> set[int]:
        """Return the labels that are read while nothing is written. In G.fst that is `#0`."""
        labels = set()
        for arc in self.arcs:
            if arc.input and not arc.output:
                labels.add(arc.input)
        return labels

    def is_grammar(self) -> bool:
        """Say whether it writes the words that it reads, apart from one back-off label."""
        for state in range(self.finals.size()):
            for index in range(self.first_arc[state], self.first_arc[state + 1]):
                arc: FstArc = self.arcs[index]
                loops: cython.bint = cython.cast(cython.size_t, arc.target) == state
                if arc.input != arc.output and (arc.output or loops):
                    return False
        return len(self.silent_inputs()) <= 1
