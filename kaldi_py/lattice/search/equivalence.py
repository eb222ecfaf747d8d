"""A randomized test that two lattices give the same costs to the same paths."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.costs import arc_cost
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import connect, require_sorted
from cython.cimports.kaldi_py.lattice.search.equivalence import MatchedPrefix
from cython.cimports.kaldi_py.native.matching import mix
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.libc.string import memcmp
from cython.cimports.libcpp.vector import vector


@cython.final
@cython.cclass
class _Sample:
    """The words and transition-ids of one random path."""

    words: vector[cython.int]
    ids: vector[cython.int]
    seed: cython.ulonglong
    first_prefix: vector[cython.int]
    prefixes: vector[MatchedPrefix]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def draw(self, lattice: Lattice) -> cython.int:
        """Walk a connected lattice, picking evenly among each state's arcs and final weight."""
        self.words.clear()
        self.ids.clear()
        state: cython.int = lattice.start
        while state >= 0:
            first, end = lattice.first_arc[state], lattice.first_arc[state + 1]
            self.seed = mix(self.seed, state)
            index: cython.int = first + (self.seed >> 32) % (end - first + lattice.is_final(state))
            arc: Arc = lattice.arcs[index] if index < end else lattice.finals[state]
            if arc.word:
                self.words.push_back(arc.word)
            ids = lattice.ids.data() + arc.ids_start
            self.ids.insert(self.ids.end(), ids, ids + arc.ids_count)
            state = arc.target
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def follow(
        self, lattice: Lattice, prefix: MatchedPrefix, arc: cython.pointer[Arc], target: cython.int
    ) -> cython.int:
        """Extend a prefix into the target state, if the arc reads what comes next."""
        words: cython.int = prefix.words + (arc.word != 0)
        ids: cython.int = prefix.ids + arc.ids_count
        if words > cython.cast(cython.int, self.words.size()):
            return 0
        if ids > cython.cast(cython.int, self.ids.size()):
            return 0
        if arc.word and arc.word != self.words[prefix.words]:
            return 0
        own = lattice.ids.data() + arc.ids_start
        if arc.ids_count and memcmp(own, self.ids.data() + prefix.ids, 4 * arc.ids_count):
            return 0
        known: cython.int = self.find(target, words, ids)
        if known < 0:
            self.prefixes.push_back(MatchedPrefix(words, ids, INFINITY, self.first_prefix[target]))
            known = self.prefixes.size() - 1
            self.first_prefix[target] = known
        self.prefixes[known].cost = min(self.prefixes[known].cost, prefix.cost + arc_cost(arc[0]))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, state: cython.int, words: cython.int, ids: cython.int) -> cython.int:
        known: cython.int = self.first_prefix[state]
        while known >= 0:
            if self.prefixes[known].words == words and self.prefixes[known].ids == ids:
                break
            known = self.prefixes[known].next
        return known

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=True)
    def cost_in(self, lattice: Lattice) -> cython.double:
        """Return the least cost of these words and ids in a sorted lattice, or infinity."""
        end: cython.int = lattice.num_states
        self.first_prefix.assign(end + 1, -1)
        self.prefixes.assign(1, MatchedPrefix(0, 0, 0, -1))
        self.first_prefix[lattice.start] = 0
        for state in range(lattice.start, end):
            known: cython.int = self.first_prefix[state]
            while known >= 0:
                prefix: MatchedPrefix = self.prefixes[known]
                for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                    arc = lattice.arcs.data() + index
                    self.follow(lattice, prefix, arc, arc.target)
                if lattice.is_final(state):
                    self.follow(lattice, prefix, lattice.finals.data() + state, end)
                known = prefix.next
        known = self.find(end, self.words.size(), self.ids.size())
        return self.prefixes[known].cost if known >= 0 else INFINITY


def seem_equivalent(
    first: Lattice, second: Lattice, num_paths: cython.int, delta: cython.double
) -> bool:
    """Say whether random paths, drawn from each lattice in turn, cost the same within `delta`.

    A path is its words and transition-ids, and its cost the least total of graph and acoustic
    cost that they have. The draws are the same on every run. Trims and sorts both lattices.
    """
    sample: _Sample = _Sample()
    with cython.nogil:
        first.check_costs()
        second.check_costs()
        connect(first)
        connect(second)
        require_sorted(first)
        require_sorted(second)
        alike: cython.bint = (first.start < 0) == (second.start < 0)
        for turn in range(num_paths if alike and first.start >= 0 else 0):
            if turn % 2:
                sample.draw(second)
            else:
                sample.draw(first)
            one, other = sample.cost_in(first), sample.cost_in(second)
            if one != other and fabs(one - other) > delta:
                alike = False
                break
    return alike
