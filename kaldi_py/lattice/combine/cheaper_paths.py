"""Divides the word sequences of two lattices between them, each to the one where it costs less.

Joining the two parts gives a union with one path per word sequence. It stays small where
determinizing does not, because a state need not remember the dearer path's transition-ids, nor
the gap in cost once the outcome is certain.

Where the gap wanders around zero, as it does between a lattice and its rescoring, any exact answer
is exponentially large. So prefixes are taken best first, and past a budget the sequences whose
outcome is still open stay in both parts. No sequence ever loses its cheapest path.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.combine.cheaper_paths import (
    ArcPair,
    CostPair,
    PendingArc,
    Prefix,
    StatePair,
)
from cython.cimports.kaldi_py.lattice.costs import arc_cost
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.native.hash_tables import IntMap
from cython.cimports.kaldi_py.native.interner import Interner, pack
from cython.cimports.libc.math import INFINITY, fabs, rint
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.pair import pair
from cython.cimports.libcpp.queue import priority_queue
from cython.cimports.libcpp.vector import vector

# Only to rank the prefixes. Which lattice gets a word sequence depends on its costs as stored.
RANKING_ACOUSTIC_SCALE = cython.declare(cython.double, 0.1)
UNDECIDED = cython.declare(cython.double, INFINITY)
NO_WORD = cython.declare(cython.longlong, 1 << 40)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ticks(arc: Arc) -> cython.double:
    """Whole numbers add up exactly, so equal gaps are found equal."""
    return rint(1024 * arc_cost(arc))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ranking_cost(arc: Arc) -> cython.double:
    return arc.graph + RANKING_ACOUSTIC_SCALE * arc.acoustic


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _word(lattice: Lattice, index: cython.int, end: cython.int) -> cython.longlong:
    return lattice.arcs[index].word if index < end else NO_WORD


@cython.final
@cython.cclass
class _Division:
    """The gap is a prefix's cost in the first lattice less that in the second."""

    first: Lattice
    second: Lattice
    pairs: vector[StatePair]
    pair_numbers: IntMap
    arc_pairs: vector[ArcPair]
    prefix_numbers: Interner
    prefixes: vector[Prefix]
    targets: vector[cython.int]
    pending: priority_queue[PendingArc]
    exact_arcs: cython.size_t
    exact_beam: cython.double

    def __init__(self, first: Lattice, second: Lattice, exact_arcs: int) -> None:
        self.first, self.second, self.pair_numbers = first, second, IntMap()
        self.prefix_numbers = Interner()
        self.exact_arcs, self.exact_beam = exact_arcs, INFINITY

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def pair_of(self, one: cython.int, other: cython.int) -> cython.int:
        count: cython.int = self.pairs.size()
        number = self.pair_numbers.at(pack(one, other), count)[0]
        if number == count:
            self.pairs.resize(count + 1)
            self.pairs[count].states[0], self.pairs[count].states[1] = one, other
            self.pairs[count].least, self.pairs[count].most = INFINITY, -INFINITY
            self.pairs[count].rest = CostPair(INFINITY, INFINITY)
        return number

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_arc_pairs(self, number: cython.int) -> cython.int:
        """Both lattices' arcs are in the order of their words."""
        one, other = self.pairs[number].states[0], self.pairs[number].states[1]
        index: cython.int = self.first.first_arc[max(one, 0)]
        end: cython.int = self.first.first_arc[one + 1]
        other_index: cython.int = self.second.first_arc[max(other, 0)]
        other_end: cython.int = self.second.first_arc[other + 1]
        self.pairs[number].first_arc = self.arc_pairs.size()
        arcs = cython.declare(ArcPair)
        while index < end or other_index < other_end:
            word = _word(self.first, index, end)
            other_word = _word(self.second, other_index, other_end)
            arcs.arcs[0] = arcs.arcs[1] = one = other = -1
            arcs.growth = 0
            if word <= other_word:
                arcs.arcs[0], one = index, self.first.arcs[index].target
                arcs.growth += _ticks(self.first.arcs[index])
                index += 1
            if other_word <= word:
                arcs.arcs[1], other = other_index, self.second.arcs[other_index].target
                arcs.growth -= _ticks(self.second.arcs[other_index])
                other_index += 1
            arcs.target = self.pair_of(one, other)
            self.arc_pairs.push_back(arcs)
        self.pairs[number].end_arc = self.arc_pairs.size()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def final_growth(self, here: cython.pointer[StatePair]) -> cython.double:
        """Infinite if only one lattice can end here, and NaN if neither can."""
        one, other = here.states[0], here.states[1]
        cost: cython.double = _ticks(self.first.finals[one]) if one >= 0 else INFINITY
        return cost - (_ticks(self.second.finals[other]) if other >= 0 else INFINITY)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def plus(self, costs: CostPair, arcs: ArcPair) -> CostPair:
        """Add an arc, if it leads to an ending that both lattices have."""
        if self.pairs[arcs.target].rest.first == INFINITY:
            return CostPair(INFINITY, INFINITY)
        return CostPair(
            costs.first + _ranking_cost(self.first.arcs[arcs.arcs[0]]),
            costs.second + _ranking_cost(self.second.arcs[arcs.arcs[1]]),
        )

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def excess(self, costs: CostPair, number: cython.int) -> cython.double:
        """How far a prefix's best path is from the best, in the lattice where it is nearer."""
        rest: CostPair = self.pairs[number].rest
        return min(costs.first + rest.first, costs.second + rest.second)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def look_ahead(self) -> cython.int:
        """Fill `least`, `most` and `rest`, over the endings that both lattices have."""
        order = vector[cython.longlong]()
        for number in range(self.pairs.size()):
            if self.pairs[number].states[0] >= 0 and self.pairs[number].states[1] >= 0:
                order.push_back(pack(-self.pairs[number].states[0], number))
        sort(order.begin(), order.end())
        for entry in order:
            number = entry & 0x7FFFFFFF
            here = self.pairs.data() + number
            if fabs(self.final_growth(here)) < INFINITY:
                here.least = here.most = self.final_growth(here)
                here.rest = CostPair(
                    _ranking_cost(self.first.finals[here.states[0]]),
                    _ranking_cost(self.second.finals[here.states[1]]),
                )
            for index in range(here.first_arc, here.end_arc):
                arcs: ArcPair = self.arc_pairs[index]
                there = self.pairs.data() + arcs.target
                here.least = min(here.least, arcs.growth + there.least)
                here.most = max(here.most, arcs.growth + there.most)
                rest = self.plus(there.rest, arcs)
                here.rest.first = min(here.rest.first, rest.first)
                here.rest.second = min(here.rest.second, rest.second)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def prefix_of(self, number: cython.int, gap: cython.double, costs: CostPair) -> cython.int:
        """All gaps that make the outcome certain count as one. Equal costs go to the first."""
        here = self.pairs.data() + number
        if here.most == -INFINITY:
            gap = 0
        elif gap != UNDECIDED:
            gap = max(-here.most, min(gap, 1 - here.least))
        key = cython.declare(cython.longlong[2])
        key[0], key[1] = number, cython.cast(cython.longlong, max(-1e18, min(gap, 1e18)))
        if self.targets.size() >= self.exact_arcs and -here.most < gap < 1 - here.least:
            if self.prefix_numbers.find(key, 2) < 0:
                self.exact_beam = min(self.exact_beam, self.excess(costs, number))
                return self.prefix_of(number, UNDECIDED, costs)
        prefix: cython.int = self.prefix_numbers.add(key, 2)
        if prefix < cython.cast(cython.int, self.prefixes.size()):
            return prefix
        self.prefixes.push_back(Prefix(number, self.targets.size(), gap, costs))
        self.targets.resize(self.targets.size() + here.end_arc - here.first_arc)
        for index in range(here.first_arc, here.end_arc):
            arcs: ArcPair = self.arc_pairs[index]
            excess = self.excess(self.plus(costs, arcs), arcs.target)
            self.pending.push(PendingArc(-excess, pair[cython.int, cython.int](prefix, index)))
        return prefix

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def divide(self, max_arcs: cython.size_t) -> cython.bint:
        self.pair_of(self.first.start, self.second.start)
        done: cython.size_t = 0
        while done < self.pairs.size():
            self.add_arc_pairs(done)
            done += 1
            if self.arc_pairs.size() > max_arcs:
                return False
        self.look_ahead()
        best: CostPair = self.pairs[0].rest
        if best.first == INFINITY:
            best = CostPair(0, 0)
        self.prefix_of(0, 0, CostPair(-best.first, -best.second))
        while not self.pending.empty():
            source: Prefix = self.prefixes[self.pending.top().second.first]
            index: cython.int = self.pending.top().second.second
            arcs: ArcPair = self.arc_pairs[index]
            self.pending.pop()
            gap = source.gap + arcs.growth
            target = self.prefix_of(arcs.target, gap, self.plus(source.costs, arcs))
            self.targets[source.first_target + index - self.pairs[source.states].first_arc] = target
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def extract(
        self, side: cython.int, whole: Lattice, futures: Interner, part: Lattice
    ) -> cython.int:
        """Prefixes that reach the same state of `whole` and keep the same endings share a state."""
        order, future = vector[cython.longlong](), vector[cython.longlong]()
        for number in range(self.prefixes.size()):
            if self.pairs[self.prefixes[number].states].states[side] >= 0:
                order.push_back(
                    pack(-self.pairs[self.prefixes[number].states].states[side], number)
                )
        sort(order.begin(), order.end())
        new_state = vector[cython.int]()
        new_state.assign(self.prefixes.size(), -1)
        for entry in order:
            prefix: Prefix = self.prefixes[entry & 0x7FFFFFFF]
            here = self.pairs.data() + prefix.states
            state, gap = here.states[side], prefix.gap + self.final_growth(here)
            ends: cython.bint = prefix.gap == UNDECIDED or (gap > 0 if side else gap <= 0)
            ends &= whole.is_final(state)
            future.assign(1, 2 * cython.cast(cython.longlong, state) + ends)
            for index in range(here.first_arc, here.end_arc):
                target = new_state[self.targets[prefix.first_target + index - here.first_arc]]
                if target >= 0:
                    future.push_back(pack(self.arc_pairs[index].arcs[side], target))
            if not ends and future.size() == 1:
                continue
            source = new_state[entry & 0x7FFFFFFF] = futures.add(future.data(), future.size())
            if source == part.num_states:
                part.add_state()
                if ends:
                    part.finals[source] = whole.finals[state]
                for index in range(1, future.size()):
                    arc: Arc = whole.arcs[future[index] >> 32]
                    arc.target = future[index] & 0x7FFFFFFF
                    part.add_arc(source, arc)
        part.start = new_state[0]
        part.ids = whole.ids
        part.finish()
        return require_sorted(part)


def divide_by_cost(
    first: Lattice,
    second: Lattice,
    exact_arcs: cython.size_t,
    max_arcs: cython.size_t,
) -> tuple[Lattice, Lattice, float] | None:
    """Each lattice's part, and the beam within which no sequence is in both.

    The lattices must be sorted results of `determinize` or of this function. None if pairing their
    states takes over `max_arcs` arcs. `exact_arcs` is the budget.
    """
    if first.start < 0 or second.start < 0:
        return first, second, INFINITY
    division: _Division = _Division(first, second, exact_arcs)
    first_part: Lattice = Lattice()
    second_part: Lattice = Lattice()
    first_futures: Interner = Interner()
    second_futures: Interner = Interner()
    with cython.nogil:
        fits = division.divide(max_arcs)
        if fits:
            division.extract(0, first, first_futures, first_part)
            division.extract(1, second, second_futures, second_part)
    return (first_part, second_part, max(division.exact_beam, 0)) if fits else None
