"""Removing the arcs that have no word (Mohri 2002, "Generic epsilon-removal").

Sums are rounded, and arcs ordered, as OpenFst has them, since MBR depends on both.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc, not_final
from cython.cimports.kaldi_py.lattice.order import connect, depth_first
from cython.cimports.kaldi_py.lattice.weights import is_cheaper
from cython.cimports.kaldi_py.native.spans import Span, extend
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

State = cython.struct(
    # Its arcs: the original ones, and later those that replace them.
    first=cython.int,
    end=cython.int,
    # The last source whose closure held it, its epsilons in from there, and the best way in.
    source=cython.int,
    arcs_in=cython.int,
    way=Arc,
    # The latest of the collected arcs that leads here.
    latest=cython.int,
)


@cython.final
@cython.cclass
class _Remover:
    lattice: Lattice
    states: vector[State]
    closure: vector[cython.int]
    stack: vector[cython.int]
    collected: vector[Arc]
    earlier: vector[cython.int]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def prepend(self, way: Arc, arc: cython.pointer[Arc]) -> cython.int:
        ids = Span(way.ids_start, way.ids_count)
        if way.ids_count:
            extend(
                cython.address(self.lattice.ids),
                cython.address(ids),
                Span(arc.ids_start, arc.ids_count),
            )
            arc.ids_start, arc.ids_count = ids.start, ids.count
        arc.graph += way.graph
        arc.acoustic += way.acoustic
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_better(self, arc: Arc, other: Arc) -> cython.bint:
        """Compare two weights in the order of the compact lattice semiring."""
        if arc.graph != other.graph or arc.acoustic != other.acoustic:
            return is_cheaper(arc.graph, arc.acoustic, other.graph, other.acoustic)
        if arc.ids_count != other.ids_count:
            return arc.ids_count < other.ids_count
        ids = self.lattice.ids.data()
        for frame in range(arc.ids_count):
            if ids[arc.ids_start + frame] != ids[other.ids_start + frame]:
                return ids[arc.ids_start + frame] > ids[other.ids_start + frame]
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def find_closure(self, source: cython.int) -> cython.int:
        """List the states that epsilons lead to, and count the epsilons into each."""
        self.closure.clear()
        self.stack.push_back(source)
        while not self.stack.empty():
            number: cython.int = self.stack.back()
            self.stack.pop_back()
            state = cython.address(self.states[number])
            if state.source == source:
                continue
            state.source, state.way = source, not_final()
            self.closure.push_back(number)
            for index in range(state.first, state.end):
                if self.lattice.arcs[index].word == 0:
                    self.states[self.lattice.arcs[index].target].arcs_in += 1
                    self.stack.push_back(self.lattice.arcs[index].target)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def find_ways(self, source: cython.int) -> cython.int:
        self.states[source].way = make_arc(0, source, 0, 0)
        self.stack.push_back(source)
        while not self.stack.empty():
            state = cython.address(self.states[self.stack.back()])
            self.stack.pop_back()
            for index in range(state.first, state.end):
                arc: Arc = self.lattice.arcs[index]
                if arc.word == 0:
                    self.prepend(state.way, cython.address(arc))
                    target = cython.address(self.states[arc.target])
                    if self.is_better(arc, target.way):
                        target.way = arc
                    target.arcs_in -= 1
                    if target.arcs_in == 0:
                        self.stack.push_back(arc.target)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def collect(self, arc: Arc) -> cython.int:
        """Keep an arc, unless a better one has the same word and target."""
        index: cython.int = self.states[arc.target].latest
        while index >= 0 and self.collected[index].word != arc.word:
            index = self.earlier[index]
        if index < 0:
            self.earlier.push_back(self.states[arc.target].latest)
            self.states[arc.target].latest = self.collected.size()
            self.collected.push_back(arc)
        elif self.is_better(arc, self.collected[index]):
            self.collected[index] = arc
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def replace_arcs(self, source: cython.int) -> cython.int:
        """Give a state the word arcs and the final weight of its closure."""
        self.find_closure(source)
        self.find_ways(source)
        final: Arc = not_final()
        for number in self.closure:
            state = cython.address(self.states[number])
            for index in range(state.first, state.end):
                arc: Arc = self.lattice.arcs[index]
                if arc.word != 0:
                    self.prepend(state.way, cython.address(arc))
                    self.collect(arc)
            if self.lattice.is_final(number):
                arc = self.lattice.finals[number]
                self.prepend(state.way, cython.address(arc))
                if self.is_better(arc, final):
                    final = arc
        self.lattice.finals[source] = final
        self.states[source].first = self.lattice.arcs.size()
        while not self.collected.empty():
            self.states[self.collected.back().target].latest = -1
            self.lattice.arcs.push_back(self.collected.back())
            self.collected.pop_back()
        self.earlier.clear()
        self.states[source].end = self.lattice.arcs.size()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def run(self, result: Lattice) -> cython.int:
        entered, finished = vector[cython.int](), vector[cython.int]()
        if not depth_first(self.lattice, cython.address(entered), cython.address(finished)):
            with cython.gil:
                raise KaldiPyError("the lattice has a cycle")
        # Only the start, and states that a word leads to, are left.
        new_state = vector[cython.int]()
        new_state.assign(self.lattice.num_states, -1)
        new_state[self.lattice.start] = 0
        for arc in self.lattice.arcs:
            if arc.word != 0:
                new_state[arc.target] = 0
        first_arc = self.lattice.first_arc.data()
        self.states.reserve(self.lattice.num_states)
        for state in range(self.lattice.num_states):
            fresh = State(first_arc[state], first_arc[state + 1], -1, 0, not_final(), -1)
            self.states.push_back(fresh)
            if new_state[state] == 0:
                new_state[state] = result.add_state()
        for state in finished:
            if new_state[state] >= 0:
                self.replace_arcs(state)
        for state in range(self.lattice.num_states):
            if new_state[state] >= 0:
                result.finals[new_state[state]] = self.lattice.finals[state]
                for index in range(self.states[state].first, self.states[state].end):
                    arc = self.lattice.arcs[index]
                    arc.target = new_state[arc.target]
                    result.add_arc(new_state[state], arc)
        result.start = new_state[self.lattice.start]
        result.ids.swap(self.lattice.ids)
        result.finish()
        return connect(result)


@cython.ccall
def remove_epsilons(lattice: Lattice) -> Any:
    """Remove epsilons in place. Their costs and ids pass to the next word or final weight."""
    if lattice.start >= 0:
        remover: _Remover = _Remover()
        remover.lattice = lattice
        result: Lattice = Lattice()
        with cython.nogil:
            remover.run(result)
        lattice.swap(result)
