"""Removing the arcs that have no word (Mohri 2002, "Generic epsilon-removal").

Sums are rounded, and arcs ordered, as OpenFst has them, since MBR depends on both.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, not_final
from cython.cimports.kaldi_py.lattice.order import connect
from cython.cimports.kaldi_py.lattice.weights import is_cheaper
from cython.cimports.kaldi_py.native.spans import Span, extend
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libcpp.vector import vector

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
    # Its number in the result or -1, and whether its arcs have yet to be replaced.
    kept_as=cython.int,
    is_due=cython.bint,
)


@cython.final
@cython.cclass
class _Remover:
    lattice: Lattice
    states: vector[State]
    closure: vector[cython.int]
    stack: vector[cython.int]
    due: vector[cython.int]
    collected: vector[Arc]
    earlier: vector[cython.int]
    no_way: Arc

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def prepend(self, way: cython.pointer[Arc], arc: cython.pointer[Arc]) -> cython.int:
        if way.ids_count:
            ids = Span(way.ids_start, way.ids_count)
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
    @cython.inline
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
    def find_closure(self, source: cython.int) -> cython.bint:
        """List the states that epsilons lead to, and count the epsilons into each.

        False if some of them must have their arcs replaced first; those are added to `due`.
        """
        num_due = self.due.size()
        self.closure.clear()
        self.stack.push_back(source)
        while not self.stack.empty():
            number: cython.int = self.stack.back()
            self.stack.pop_back()
            state = cython.address(self.states[number])
            if state.source == source:
                continue
            state.source, state.way = source, self.no_way
            self.closure.push_back(number)
            if state.is_due and number != source:
                self.due.push_back(number)
                continue
            for index in range(state.first, state.end):
                if self.lattice.arcs[index].word == 0:
                    self.states[self.lattice.arcs[index].target].arcs_in += 1
                    self.stack.push_back(self.lattice.arcs[index].target)
        if self.due.size() == num_due:
            return True
        for number in self.closure:
            self.states[number].source, self.states[number].arcs_in = -1, 0
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def find_ways(self, source: cython.int) -> cython.int:
        self.states[source].way.graph = self.states[source].way.acoustic = 0
        self.stack.push_back(source)
        while not self.stack.empty():
            state = cython.address(self.states[self.stack.back()])
            self.stack.pop_back()
            for index in range(state.first, state.end):
                arc: Arc = self.lattice.arcs[index]
                if arc.word == 0:
                    self.prepend(cython.address(state.way), cython.address(arc))
                    target = cython.address(self.states[arc.target])
                    if self.is_better(arc, target.way):
                        target.way.graph, target.way.acoustic = arc.graph, arc.acoustic
                        target.way.ids_start, target.way.ids_count = arc.ids_start, arc.ids_count
                    target.arcs_in -= 1
                    if target.arcs_in == 0:
                        self.stack.push_back(arc.target)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def settle_last(self) -> cython.int:
        """Keep the arc last collected, or the better one if another has its word and target."""
        arc = cython.address(self.collected.back())
        index: cython.int = self.states[arc.target].latest
        while index >= 0 and self.collected[index].word != arc.word:
            index = self.earlier[index]
        if index < 0:
            self.earlier.push_back(self.states[arc.target].latest)
            self.states[arc.target].latest = self.collected.size() - 1
            return 0
        if self.is_better(arc[0], self.collected[index]):
            self.collected[index] = arc[0]
        self.collected.pop_back()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def replace_arcs(self, source: cython.int) -> cython.int:
        """Give a state the word arcs and the final weight of its closure, just found."""
        self.find_ways(source)
        final: Arc = self.no_way
        for number in self.closure:
            state = cython.address(self.states[number])
            for index in range(state.first, state.end):
                if self.lattice.arcs[index].word != 0:
                    self.collected.push_back(self.lattice.arcs[index])
                    self.prepend(cython.address(state.way), cython.address(self.collected.back()))
                    self.settle_last()
            if self.lattice.is_final(number):
                arc: Arc = self.lattice.finals[number]
                self.prepend(cython.address(state.way), cython.address(arc))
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
        self.states[source].is_due = False
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def list_states(self) -> cython.int:
        """Return how many are left: the start, and those that a word leads to."""
        self.no_way = not_final()
        self.states.assign(self.lattice.num_states, State(0, 0, -1, 0, self.no_way, -1, -1, False))
        states, first_arc = self.states.data(), self.lattice.first_arc.data()
        states[self.lattice.start].is_due = True
        for arc in self.lattice.arcs:
            states[arc.target].is_due |= arc.word != 0
        count: cython.int = 0
        for number in range(self.lattice.num_states):
            state = states + number
            state.first, state.end = first_arc[number], first_arc[number + 1]
            state.kept_as = count if state.is_due else -1
            count += state.is_due
        return count

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def run(self, result: Lattice) -> cython.int:
        result.num_states = self.list_states()
        result.finals.reserve(result.num_states)
        result.first_arc.reserve(result.num_states + 1)
        result.arcs.reserve(self.lattice.arcs.size())
        has_dead_end: cython.bint = False
        for number in range(self.lattice.num_states):
            if number & 1023 == 1023:
                check_stop()
            state = cython.address(self.states[number])
            if state.kept_as < 0:
                continue
            self.due.push_back(number)
            while not self.due.empty():
                source: cython.int = self.due.back()
                if not self.states[source].is_due:
                    self.due.pop_back()
                elif self.find_closure(source):
                    self.replace_arcs(source)
            for index in range(state.first, state.end):
                result.arcs.push_back(self.lattice.arcs[index])
                result.arcs.back().target = self.states[self.lattice.arcs[index].target].kept_as
            result.first_arc.push_back(result.arcs.size())
            result.finals.push_back(self.lattice.finals[number])
            has_dead_end |= state.first == state.end and not self.lattice.is_final(number)
        result.start = self.states[self.lattice.start].kept_as
        result.ids.swap(self.lattice.ids)
        result.marked_sorted = result.is_sorted()
        return connect(result) if has_dead_end else 0


@cython.ccall
def remove_epsilons(lattice: Lattice) -> Any:
    """Remove epsilons in place. Their costs and ids pass to the next word or final weight.

    The lattice must have no cycle, and no state that the start does not lead to.
    """
    if lattice.start >= 0:
        remover: _Remover = _Remover()
        remover.lattice = lattice
        result: Lattice = Lattice()
        with cython.nogil:
            remover.run(result)
        lattice.swap(result)
