"""A lattice seen from each state's incoming arcs, as minimum Bayes risk decoding needs it."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.costs import add_costs
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import depth_first
from cython.cimports.kaldi_py.lattice.posterior.incoming import Link
from cython.cimports.libc.math import INFINITY, exp
from cython.cimports.libcpp.algorithm import reverse
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_open(arc: Arc) -> cython.bint:
    cost: cython.float = arc.graph + arc.acoustic
    return -INFINITY < cost < INFINITY


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _link(source: cython.int, target: cython.int, arc: Arc) -> Link:
    return Link(source, target, arc.word, arc.ids_count, arc.graph + arc.acoustic, 1.0)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _bare_end(lattice: Lattice) -> cython.int:
    """The only final state, if it has no weight, frames or arcs. Otherwise -1."""
    found: cython.int = -1
    for state in range(lattice.num_states):
        if lattice.is_final(state):
            final: Arc = lattice.finals[state]
            leads_on: cython.bint = lattice.first_arc[state + 1] > lattice.first_arc[state]
            if found >= 0 or leads_on or final.graph or final.acoustic or final.ids_count:
                return -1
            found = state
    return found


@cython.final
@cython.cclass
class Incoming:
    """States are in topological order, from the start to a single end.

    State `s` is entered by `links[first_link[s]:first_link[s + 1]]`, each with its share of the
    probability of reaching `s`. A lattice with no complete path becomes a single state.
    """

    if TYPE_CHECKING:
        first_link: vector[int]
        links: vector[Link]
        times: vector[int]
        order: vector[int]
        place: vector[int]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def build(self, lattice: Lattice) -> cython.int:
        lattice.check_costs()
        self._list_states(lattice)
        self._count_links(lattice)
        self._fill_links(lattice)
        self._weigh_links()
        # Paths may end at different times, as those of combined systems do.
        return self._time_states(self.num_states - (_bare_end(lattice) < 0))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _list_states(self, lattice: Lattice) -> cython.int:
        """Kaldi's order, since it decides how sums round and so how ties fall."""
        self.order.clear()
        self.place.clear()
        if lattice.marked_sorted:
            for state in range(lattice.num_states):
                self.order.push_back(state)
        elif depth_first(lattice, cython.address(self.place), cython.address(self.order)):
            reverse(self.order.begin(), self.order.end())
        else:
            with cython.gil:
                raise KaldiPyError("the lattice has a cycle")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _count_links(self, lattice: Lattice) -> cython.int:
        """Keep in `order` the states before the end that can be reached, and number all states."""
        entering = vector[cython.int]()
        entering.assign(lattice.num_states, 0)
        self.place.assign(lattice.num_states, -1)
        self.first_link.assign(1, 0)
        end = _bare_end(lattice)
        endings: cython.int = 0
        kept: cython.int = 0
        for state in self.order:
            if state == end or (state != lattice.start and not entering[state]):
                continue
            self.order[kept], self.place[state] = state, kept
            kept += 1
            self.first_link.push_back(self.first_link.back() + entering[state])
            endings += _is_open(lattice.finals[state])
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                entering[lattice.arcs[index].target] += _is_open(lattice.arcs[index])
        if end >= 0:
            endings, self.place[end] = entering[end], kept
        if not endings:
            kept = 0
            self.first_link.resize(1)
        self.first_link.push_back(self.first_link.back() + endings)
        self.order.resize(kept)
        self.num_states = kept + 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _fill_links(self, lattice: Lattice) -> cython.int:
        free: vector[cython.int] = self.first_link
        self.links.resize(self.first_link.back())
        end: cython.int = self.num_states - 1
        for source in range(end):
            state = self.order[source]
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                if _is_open(lattice.arcs[index]):
                    target = self.place[lattice.arcs[index].target]
                    self.links[free[target]] = _link(source, target, lattice.arcs[index])
                    free[target] += 1
            if _is_open(lattice.finals[state]):
                self.links[free[end]] = _link(source, end, lattice.finals[state])
                free[end] += 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _weigh_links(self) -> cython.int:
        costs = vector[cython.double]()
        costs.assign(self.num_states, 0)
        links = self.links.data()
        for state in range(1, self.num_states):
            first, end = self.first_link[state], self.first_link[state + 1]
            total: cython.double = costs[links[first].source] + links[first].cost
            for index in range(first + 1, end):
                total = add_costs(total, costs[links[index].source] + links[index].cost)
            costs[state] = total
            if end - first == 1:
                continue
            shares: cython.double = 0
            for index in range(first, end):
                cost = costs[links[index].source] + links[index].cost
                links[index].share = exp(total - cost)
                shares += links[index].share
            if not 0.99999 < shares < 1.00001:
                with cython.gil:
                    raise KaldiPyError(f"a cost of {total:g} is too large to give probabilities")
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _time_states(self, checked_states: cython.int) -> cython.int:
        self.times.assign(self.num_states, 0)
        times, links = self.times.data(), self.links.data()
        clashes: cython.int = 0
        # Loops over all links, not over each state's, have no end that is hard to predict.
        for index in range(self.first_link[self.num_states]):
            link = links + index
            first = links + self.first_link[link.target]
            times[link.target] = times[first.source] + first.frames
            differs: cython.bint = times[link.source] + link.frames != times[link.target]
            clashes += differs & (link.target < checked_states)
        self.consistent_times = not clashes
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def best_words(self, words: cython.pointer[vector[cython.int]]) -> cython.int:
        """The words of the cheapest path by float32 sums, which is where Kaldi's MBR starts."""
        costs, last_link = vector[cython.float](), vector[cython.int]()
        costs.assign(self.num_states, INFINITY)
        costs[0] = 0
        last_link.assign(self.first_link.begin(), self.first_link.end())
        for index in range(self.first_link[self.num_states]):
            link = self.links.data() + index
            cost: cython.float = costs[link.source] + link.cost
            known: cython.float = costs[link.target]
            costs[link.target] = min(known, cost)
            is_better: cython.int = costs[link.target] < known
            last_link[link.target] += is_better * (index - last_link[link.target])
        words.clear()
        state = self.num_states - 1
        while state > 0:
            if self.links[last_link[state]].word:
                words.push_back(self.links[last_link[state]].word)
            state = self.links[last_link[state]].source
        reverse(words.begin(), words.end())
        return 0
