"""The n cheapest paths, or the cheapest path of each of the n cheapest word sequences.

An A* search from the end of the lattice, guided by each state's exact cost from the start. No
state needs more than n visits (Mohri and Riley, "An efficient algorithm for the n-best-strings
problem", 2002). For word sequences, a state is visited once for each sequence that follows it,
which spares determinizing the lattice.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.search.nbest import Candidate, Cost, Priority, Suffix
from cython.cimports.kaldi_py.lattice.search.paths import Paths
from cython.cimports.kaldi_py.lattice.times import state_times
from cython.cimports.kaldi_py.native.hash_tables import IntMap
from cython.cimports.kaldi_py.native.interner import pack
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libc.math import INFINITY, nextafter
from cython.cimports.libcpp.algorithm import reverse
from cython.cimports.libcpp.queue import priority_queue
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.search.paths import check_list_size

TYPE_CHECKING = False

MAX_FLOAT32_FRAMES = cython.declare(cython.int, 100_000)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _cost(arc: Arc) -> Cost:
    return Cost(arc.graph, arc.acoustic)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _is_long(lattice: Lattice) -> cython.bint:
    times = vector[cython.int]()
    return state_times(lattice, cython.address(times), False) > MAX_FLOAT32_FRAMES


@cython.final
@cython.cclass
class _Search:
    """A suffix leaves `state` by `arc` (-1 for the final weight) and goes on as suffix `rest`."""

    if TYPE_CHECKING:
        forward: vector[Cost]
        best_in: vector[int]
        first_in: vector[int]
        next_in: vector[int]
        source: vector[int]
        visits: vector[int]
        suffixes: vector[Suffix]
        queue: priority_queue[Candidate]

    def __init__(self, lattice: Lattice, count: int, distinct: bool, float32: bool) -> None:
        self.lattice, self.count, self.distinct, self.float32 = lattice, count, distinct, float32
        if distinct:
            self.word_sequences, self.seen = IntMap(), IntMap()

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _sum(self, one: cython.double, other: cython.double) -> cython.double:
        return cython.cast(cython.float, one + other) if self.float32 else one + other

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _plus(self, one: Cost, other: Cost) -> Cost:
        return Cost(self._sum(one.graph, other.graph), self._sum(one.acoustic, other.acoustic))

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _total(self, cost: Cost) -> cython.double:
        return self._sum(cost.graph, cost.acoustic)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _cheaper(self, one: Cost, other: Cost) -> cython.bint:
        mine, theirs = self._total(one), self._total(other)
        return mine < theirs or (mine == theirs != INFINITY and one.graph < other.graph)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def sweep(self) -> cython.int:
        """Find each state's best cost from the start, and list the arcs into it."""
        count = self.lattice.num_states
        self.forward.assign(count, Cost(INFINITY, INFINITY))
        self.forward[self.lattice.start] = Cost(0, 0)
        self.best_in.assign(count, -1)
        self.first_in.assign(count, -1)
        self.next_in.resize(self.lattice.arcs.size())
        self.source.resize(self.lattice.arcs.size())
        for state in range(self.lattice.start, count):
            for index in range(self.lattice.first_arc[state], self.lattice.first_arc[state + 1]):
                target = self.lattice.arcs[index].target
                self.source[index], self.next_in[index] = state, self.first_in[target]
                self.first_in[target] = index
                cost = self._plus(self.forward[state], _cost(self.lattice.arcs[index]))
                if self._cheaper(cost, self.forward[target]):
                    self.forward[target], self.best_in[target] = cost, index
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def trace_best(self, paths: Paths) -> cython.int:
        best: Cost = Cost(INFINITY, INFINITY)
        final_state: cython.int = -1
        for state in range(self.lattice.num_states):
            cost = self._plus(self.forward[state], _cost(self.lattice.finals[state]))
            if self._cheaper(cost, best):
                best, final_state = cost, state
        if final_state < 0:
            return 0
        state = final_state
        while state != self.lattice.start:
            paths.arcs.push_back(self.best_in[state])
            state = self.source[self.best_in[state]]
        reverse(paths.arcs.begin(), paths.arcs.end())
        return paths.end_path(final_state)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def search(self, paths: Paths) -> cython.int:
        self.visits.assign(self.lattice.num_states, 0)
        for state in range(self.lattice.num_states):
            if self.lattice.is_final(state):
                self._offer(state, -1, -1)
        while not self.queue.empty() and self.visits[self.lattice.start] < self.count:
            position: cython.int = self.queue.top().second
            if position & 1023 == 1023:
                check_stop()
            self.queue.pop()
            state = self.suffixes[position].state
            if self.visits[state] == self.count or (self.distinct and not self._is_new(position)):
                continue
            self.visits[state] += 1
            index: cython.int = self.first_in[state]
            while index >= 0:
                self._offer(self.source[index], index, position)
                index = self.next_in[index]
            if state == self.lattice.start:
                while self.suffixes[position].arc >= 0:
                    paths.arcs.push_back(self.suffixes[position].arc)
                    position = self.suffixes[position].rest
                paths.end_path(self.suffixes[position].state)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _offer(self, state: cython.int, index: cython.int, rest: cython.int) -> cython.int:
        """Queue a suffix by the cost of its best completion. The queue pops its largest entry."""
        arc: Arc = self.lattice.finals[state]
        after: Cost = Cost(0, 0)
        if index >= 0:
            arc, after = self.lattice.arcs[index], self.suffixes[rest].cost
        cost = self._plus(after, _cost(arc))
        whole = self._plus(self.forward[state], cost)
        priority = Priority(-self._total(whole), -whole.graph)
        if priority.first == -INFINITY:
            return 0
        if self.float32:
            # Of equal totals, Kaldi takes the unfinished paths first.
            if state == self.lattice.start:
                priority.first = nextafter(priority.first, -INFINITY)
            # It also ranks a path in mid-arc, where the same sum is rounded in another order.
            if arc.ids_count > (index >= 0):
                whole = self._plus(self._plus(self.forward[state], _cost(arc)), after)
                priority = min(priority, Priority(-self._total(whole), -whole.graph))
        if self.suffixes.size() == 100_000_000:
            with cython.gil:
                raise KaldiPyError("the search needs over 100 million steps; ask for fewer paths")
        self.queue.push(Candidate(priority, self.suffixes.size()))
        self.suffixes.push_back(Suffix(cost, state, index, rest, 0))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _is_new(self, position: cython.int) -> cython.bint:
        """Number the suffix's word sequence. False if a cheaper one left its state with it."""
        suffix = self.suffixes.data() + position
        if suffix.arc >= 0:
            suffix.words = self.suffixes[suffix.rest].words
            word = self.lattice.arcs[suffix.arc].word
            if word:
                number: cython.int = self.word_sequences.count + 1
                suffix.words = self.word_sequences.at(pack(suffix.words, word), number)[0]
        return self.seen.at(pack(suffix.words, suffix.state), position)[0] == position


@cython.ccall
def best_paths(
    lattice: Lattice, count: cython.int, distinct: cython.bint = False, float32: cython.bint = False
) -> Paths:
    """Up to `count` paths, cheapest first. Sorts the lattice if need be.

    With `float32` sums are rounded as in Kaldi, so that near ties are ranked as it ranks them.
    In a long recording that rounding would outweigh the paths' differences, and is not done.
    """
    if count < 1:
        raise KaldiPyError(f"the number of paths must be at least 1, not {count}")
    check_list_size(lattice, count)
    search: _Search = _Search(lattice, count, distinct, float32)
    paths: Paths = Paths(lattice)
    with cython.nogil:
        lattice.check_costs()
        require_sorted(lattice)
        if lattice.start >= 0:
            if float32 and count > 1 and _is_long(lattice):
                search.float32 = False
            search.sweep()
            if count == 1:
                search.trace_best(paths)
            else:
                search.search(paths)
    return paths
