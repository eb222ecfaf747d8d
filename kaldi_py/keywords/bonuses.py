"""Lowers the cost of each path of a lattice by a bonus for each phrase in it."""

from __future__ import annotations

from array import array

import cython
from cython.cimports.cpython.memoryview import PyMemoryView_GET_BUFFER
from cython.cimports.kaldi_py.keywords.matching import LatticeMatches
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.native.interner import Interner
from cython.cimports.libcpp.algorithm import binary_search, sort
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

MAX_ARCS = cython.declare(cython.size_t, 50_000_000)


@cython.final
@cython.cclass
class _Expansion:
    """A copy is a state with the partial matches that are open there, listed after it in its key.

    Only matches that the lattice can complete count, so a state is split only where its paths
    go on to earn different bonuses. Copies become states in the lattice's order.
    """

    matches: LatticeMatches
    lattice: Lattice
    result: Lattice
    copies: Interner
    key: vector[cython.longlong]
    first_copy: vector[cython.int]
    next_copy: vector[cython.int]
    first_link: vector[cython.int]

    def __init__(self, matches: LatticeMatches) -> None:
        self.matches, self.lattice = matches, matches.lattice
        self.result, self.copies = Lattice(), Interner()
        self.first_copy.assign(self.lattice.num_states, -1)
        self.first_link.assign(self.lattice.arcs.size() + 1, 0)
        for link in matches.links:
            self.first_link[link.arc + 1] += 1
        for arc in range(self.lattice.arcs.size()):
            self.first_link[arc + 1] += self.first_link[arc]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def copy_for_key(self) -> cython.int:
        sort(self.key.begin() + 1, self.key.end())
        copy = self.copies.add(self.key.data(), self.key.size())
        if copy == cython.cast(cython.int, self.next_copy.size()):
            self.next_copy.push_back(self.first_copy[self.key[0]])
            self.first_copy[self.key[0]] = copy
        return copy

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def add_arc(
        self, copy: cython.int, index: cython.int, bonuses: cython.p_const_double
    ) -> cython.int:
        """Give the newest state an arc, which leads to a copy and not yet to a state."""
        arc: Arc = self.lattice.arcs[index]
        first = self.copies.cells.data() + self.copies.starts[copy] + 1
        end = self.copies.cells.data() + self.copies.starts[copy + 1]
        self.key.assign(1, arc.target)
        earned: cython.double = 0
        for place in range(self.first_link[index], self.first_link[index + 1]):
            link = self.matches.links[place]
            before: cython.longlong = link.before
            if before < 0 or binary_search(first, end, before):
                if link.after < 0:
                    earned += bonuses[link.phrase]
                else:
                    self.key.push_back(link.after)
        arc.graph -= earned
        arc.target = self.copy_for_key()
        return self.result.add_arc(self.result.num_states - 1, arc)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def run(self, bonuses: cython.p_const_double) -> cython.int:
        new_state = vector[cython.int]()
        self.key.assign(1, self.lattice.start)
        self.copy_for_key()
        for state in range(self.lattice.start, self.lattice.num_states):
            new_state.resize(self.next_copy.size())
            copy: cython.int = self.first_copy[state]
            while copy >= 0:
                new_state[copy] = self.result.add_state()
                self.result.finals[new_state[copy]] = self.lattice.finals[state]
                for arc in range(self.lattice.first_arc[state], self.lattice.first_arc[state + 1]):
                    self.add_arc(copy, arc, bonuses)
                copy = self.next_copy[copy]
            if self.result.arcs.size() > MAX_ARCS:
                with cython.gil:
                    raise KaldiPyError(
                        "boosting gives over 50 million arcs, the limit; prune first"
                    )
        for index in range(self.result.arcs.size()):
            self.result.arcs[index].target = new_state[self.result.arcs[index].target]
        self.result.start, self.result.compact = 0, self.lattice.compact
        self.result.ids.assign(self.lattice.ids.begin(), self.lattice.ids.end())
        return self.result.finish()


def add_bonuses(matches: LatticeMatches, bonuses: array) -> Lattice:
    """The same paths, each with the `bonuses` of its occurrences taken off its graph cost.

    `bonuses` has a double for each phrase. A lattice that holds no phrase is returned itself.
    """
    if matches.links.empty() or matches.lattice.start < 0:
        return matches.lattice
    expansion: _Expansion = _Expansion(matches)
    view = memoryview(bonuses)
    values = cython.cast(cython.p_const_double, PyMemoryView_GET_BUFFER(view).buf)
    with cython.nogil:
        expansion.run(values)
    return expansion.result
