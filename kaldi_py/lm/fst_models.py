"""The two readings of a back-off FST, whose back-off arcs are those without a word.

They differ wherever backing off is cheaper than an n-gram that the model lists.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.fst.fst import Fst
from cython.cimports.kaldi_py.lm.ngram import NgramModel, Route, Step, Walk, cell_route, route_cell
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp import bool as cpp_bool
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError


@cython.cclass
class FstModel(NgramModel):
    """Projects the FST on its output, which turns `#0` into epsilon."""

    fst: Fst
    has_word: vector[cpp_bool]
    # Where the back-off arcs lead from the start state.
    empty_history: cython.int
    # What `Fst.find` gives there, for each label. Most look-ups end in that state.
    unigram_arcs: vector[cython.Py_ssize_t]

    def __init__(self, fst: Fst, name: str, unknown: int = -1) -> None:
        super().__init__(name, unknown)
        fst.project()
        fst.sort()
        self.fst = fst
        for arc in fst.arcs:
            if cython.cast(cython.size_t, arc.input) >= self.has_word.size():
                self.has_word.resize(cython.cast(cython.size_t, arc.input) + 1)
            self.has_word[arc.input] = True
        self.empty_history = fst.start
        for _ in range(fst.finals.size() if fst.start >= 0 else 0):
            if (index := fst.find(self.empty_history, 0)) < 0:
                break
            self.empty_history = fst.arcs[index].target
        for label in range(min(self.has_word.size(), fst.arcs.size()) if fst.start >= 0 else 0):
            self.unigram_arcs.push_back(fst.find(self.empty_history, label))

    @cython.cfunc
    @cython.final
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, state: cython.int, label: cython.int) -> cython.Py_ssize_t:
        """The state's first arc that reads the label, or -1."""
        is_listed: cython.bint = cython.cast(cython.size_t, label) < self.unigram_arcs.size()
        if state == self.empty_history and is_listed:
            return self.unigram_arcs[label]
        return self.fst.find(state, label)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def knows(self, word: cython.int) -> cython.bint:
        if not 0 < word < cython.cast(cython.longlong, self.has_word.size()):
            return False
        return self.has_word[word]

    def words(self) -> list[int]:
        return [word for word in range(self.has_word.size()) if self.knows(word)]

    @cython.cfunc
    @cython.final
    @cython.nogil
    @cython.exceptval(check=False)
    def label(self, word: cython.int) -> cython.int:
        return word if self.unknown < 0 or self.knows(word) else self.unknown

    @cython.cfunc
    @cython.final
    @cython.nogil
    @cython.exceptval(check=False)
    def only_backs_off(self, state: cython.int) -> cython.bint:
        """Such a history predicts nothing, and telling it apart would only grow lattices."""
        first: cython.Py_ssize_t = self.fst.first_arc[state]
        alone: cython.bint = self.fst.first_arc[state + 1] == first + 1
        return alone and self.fst.arcs[first].input == 0 and self.fst.finals[state] == INFINITY


@cython.final
@cython.cclass
class ExactBackoffModel(FstModel):
    """Backs off only for a word that the history lacks, as the textbook does.

    A context is a state of the FST.
    """

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def back_off(self, step: cython.pointer[Step], hops: cython.p_int) -> cython.bint:
        index = self.fst.find(step.context, 0)
        if index < 0:
            step.cost = INFINITY
            return False
        hops[0] += 1
        if cython.cast(cython.size_t, hops[0]) > 2 * self.fst.finals.size():
            with cython.gil:
                raise KaldiPyError(f"the back-off arcs of {self.name} form a cycle")
        step.context = self.fst.arcs[index].target
        step.cost += self.fst.arcs[index].cost
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def begin(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        step.context = self.fst.start
        if step.context < 0:
            step.cost = INFINITY
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def forget(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        step.context = self.empty_history
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def advance(self, walk: Walk, word: cython.int, step: cython.pointer[Step]) -> cython.int:
        word = self.label(word)
        hops: cython.int = 0
        while (index := self.find(step.context, word)) < 0:
            if not self.back_off(step, cython.address(hops)):
                return 0
        step.context = self.fst.arcs[index].target
        step.cost += self.fst.arcs[index].cost
        while self.only_backs_off(step.context):
            self.back_off(step, cython.address(hops))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def end(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        hops: cython.int = 0
        while self.fst.finals[step.context] == INFINITY:
            if not self.back_off(step, cython.address(hops)):
                return 0
        step.cost += self.fst.finals[step.context]
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _improves(routes: cython.pointer[vector[Route]], route: Route) -> cython.bint:
    """Keep the cheapest route to each state, in order of state."""
    low: cython.size_t = 0
    high: cython.size_t = routes.size()
    while low < high:
        middle = (low + high) >> 1
        if routes[0][middle].state < route.state:
            low = middle + 1
        else:
            high = middle
    if low == routes.size() or routes[0][low].state != route.state:
        routes.insert(routes.begin() + low, route)
    elif route.cost < routes[0][low].cost:
        routes[0][low] = route
    else:
        return False
    return True


@cython.final
@cython.cclass
class CheapestRouteModel(FstModel):
    """Takes the cheapest route that reads the words, as a decoder does. Any acceptor will do.

    A context is the set of states that the words so far can reach, each with its cost above the
    cheapest. That is weighted determinization (Mohri, 1997), of only the part that is visited.
    """

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def follow(self, walk: Walk, route: Route, label: cython.int) -> cython.int:
        index = self.find(route.state, label)
        while (
            0 <= index < self.fst.first_arc[route.state + 1] and self.fst.arcs[index].input == label
        ):
            arc = self.fst.arcs[index]
            if arc.cost < INFINITY:
                walk.pending.push_back(Route(arc.target, route.cost + arc.cost))
            index += 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def settle(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        """Extend the pending routes over epsilons, and make the step's context of the result."""
        walk.routes.clear()
        rounds: cython.size_t = 0
        while not walk.pending.empty():
            count = walk.pending.size()
            for index in range(count):
                route: Route = walk.pending[index]
                if _improves(cython.address(walk.routes), route):
                    self.follow(walk, route, 0)
            walk.pending.erase(walk.pending.begin(), walk.pending.begin() + count)
            rounds += 1
            if rounds > walk.routes.size() + 1:
                with cython.gil:
                    raise KaldiPyError(f"{self.name} has a cycle of epsilons with a negative cost")
        cheapest: cython.double = INFINITY
        for route in walk.routes:
            if not self.only_backs_off(route.state):
                cheapest = min(cheapest, route.cost)
        walk.key.clear()
        for route in walk.routes:
            if not self.only_backs_off(route.state):
                walk.key.push_back(route_cell(route.state, route.cost - cheapest))
        step.context = walk.contexts.add(walk.key.data(), walk.key.size())
        step.cost += cheapest
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def begin(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        if self.fst.start >= 0:
            walk.pending.push_back(Route(self.fst.start, 0))
        return self.settle(walk, step)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def forget(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        walk.pending.push_back(Route(self.empty_history, 0))
        return self.settle(walk, step)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def advance(self, walk: Walk, word: cython.int, step: cython.pointer[Step]) -> cython.int:
        word = self.label(word)
        starts = walk.contexts.starts.data() + step.context
        for index in range(starts[0], starts[1]):
            self.follow(walk, cell_route(walk.contexts.cells[index]), word)
        return self.settle(walk, step)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def end(self, walk: Walk, step: cython.pointer[Step]) -> cython.int:
        cheapest: cython.double = INFINITY
        starts = walk.contexts.starts.data() + step.context
        for index in range(starts[0], starts[1]):
            route = cell_route(walk.contexts.cells[index])
            cheapest = min(cheapest, route.cost + self.fst.finals[route.state])
        step.cost += cheapest
        return 0
