"""The part of a lattice that is worth a picture."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.costs import arc_cost, backward_costs, forward_costs
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.search.paths import Paths
from cython.cimports.libc.math import INFINITY, exp
from cython.cimports.libcpp.vector import vector


@cython.final
@cython.cclass
class Excerpt:
    """The lattice must be sorted, and all its arcs on complete paths: `prune` makes it so.

    Final weights count as arcs with word 0 to one more state, `end`. A state's place is the number
    of words on the best way to it. Only arcs that leave a place in `places` are shown. The one path
    of `chosen`, if given, is taken for the best.
    """

    end = cython.declare(cython.int, visibility="readonly")
    places: range
    arcs: vector[Arc]
    sources: vector[cython.int]
    posteriors: vector[cython.double]
    place: vector[cython.int]
    chosen_in: vector[cython.int]
    best_in: vector[cython.int]
    best_out: vector[cython.int]

    def __init__(self, lattice: Lattice, places: range, chosen: Paths | None = None) -> None:
        self.end, self.places = lattice.num_states, places
        on_path = set() if chosen is None else set(chosen.arcs)
        self.chosen_in.assign(self.end + 1, -1)
        for state in range(self.end):
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                if index in on_path:
                    self.chosen_in[lattice.arcs[index].target] = self.arcs.size()
                self.sources.push_back(state)
                self.arcs.push_back(lattice.arcs[index])
            if lattice.is_final(state):
                if chosen is not None and chosen.final_states[0] == state:
                    self.chosen_in[self.end] = self.arcs.size()
                self.sources.push_back(state)
                self.arcs.push_back(lattice.finals[state])
                self.arcs.back().target = self.end
        self.weigh_arcs(lattice)
        self.find_best_ways(lattice)

    @cython.cfunc
    def weigh_arcs(self, lattice: Lattice) -> None:
        before, after = vector[cython.double](), vector[cython.double]()
        forward_costs(lattice, cython.address(before), True)
        backward_costs(lattice, cython.address(after), True)
        after.push_back(0)
        for index in range(self.arcs.size()):
            arc: Arc = self.arcs[index]
            cost = before[self.sources[index]] + arc_cost(arc) + after[arc.target]
            self.posteriors.push_back(exp(after[lattice.start] - cost))

    @cython.cfunc
    def find_best_ways(self, lattice: Lattice) -> None:
        """Ties go to the first arc, as they do in scoring."""
        before, after = vector[cython.double](), vector[cython.double]()
        backward_costs(lattice, cython.address(after), False)
        after.push_back(0)
        before.assign(self.end + 1, INFINITY)
        before[lattice.start] = 0
        self.place.assign(self.end + 1, 0)
        self.best_in.assign(self.end + 1, -1)
        self.best_out.assign(self.end + 1, -1)
        for index in range(self.arcs.size()):
            source: cython.int = self.sources[index]
            arc: Arc = self.arcs[index]
            is_best: cython.bint = before[source] + arc_cost(arc) < before[arc.target]
            if self.chosen_in[arc.target] >= 0:
                is_best = self.chosen_in[arc.target] == cython.cast(cython.int, index)
            if is_best:
                before[arc.target] = before[source] + arc_cost(arc)
                self.best_in[arc.target] = index
                self.place[arc.target] = self.place[source] + (arc.word != 0)
            if self.best_out[source] < 0 and arc_cost(arc) + after[arc.target] <= after[source]:
                self.best_out[source] = index

    def describe(self, index: int) -> tuple[int, int, int, float]:
        """An arc's source, target, word and posterior."""
        arc: Arc = self.arcs.at(index)
        return self.sources[index], arc.target, arc.word, self.posteriors[index]

    @cython.cfunc
    def is_shown(self, index: cython.int) -> cython.bint:
        return index >= 0 and self.place[self.sources[index]] in self.places

    def best_path(self) -> set[int]:
        path = set()
        index: cython.int = self.best_in[self.end]
        while index >= 0:
            if self.is_shown(index):
                path.add(index)
            index = self.best_in[self.sources[index]]
        return path

    @cython.cfunc
    def detour(self, through: cython.int, chosen: set, limit: cython.int) -> list:
        """An arc with the best ways to it and on from it, as far as they are new."""
        found = [through]
        index: cython.int = self.best_in[self.sources[through]]
        while len(found) <= limit and self.is_shown(index) and index not in chosen:
            found.append(index)
            index = self.best_in[self.sources[index]]
        index = self.best_out[self.arcs[through].target]
        while len(found) <= limit and self.is_shown(index) and index not in chosen:
            found.append(index)
            index = self.best_out[self.arcs[index].target]
        return found

    def alternatives(self, limit: int, least: float) -> set[int]:
        """Up to `limit` arcs off the best path, the likeliest first, with no loose ends.

        If not all fit, those with a posterior under `least` are not worth the room.
        """
        best = self.best_path()
        ranked = [(-self.posteriors[n], n) for n in range(self.arcs.size()) if self.is_shown(n)]
        if len(ranked) <= len(best) + limit:
            return {index for _, index in ranked} - best
        chosen = set(best)
        for negated, index in sorted(ranked):
            room = len(best) + limit - len(chosen)
            if not room or -negated < least:
                break
            if index not in chosen and len(detour := self.detour(index, chosen, room)) <= room:
                chosen.update(detour)
        return chosen - best
