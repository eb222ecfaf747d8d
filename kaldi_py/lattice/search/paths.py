"""A list of paths through one lattice, held as the indices of their arcs."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc
from cython.cimports.kaldi_py.lattice.linear import extend_path
from cython.cimports.kaldi_py.lattice.order import connect, require_sorted
from cython.cimports.kaldi_py.lattice.search.best_path import PathSearch, extract_path
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MOST_PATHS = 1_000_000


@cython.final
@cython.cclass
class Paths:
    """The lattice may be rescaled after the search, but not renumbered."""

    if TYPE_CHECKING:
        arcs: vector[int]
        bounds: vector[int]
        final_states: vector[int]

    def __init__(self, lattice: Lattice) -> None:
        self.lattice = lattice
        self.bounds.push_back(0)

    def __len__(self) -> cython.Py_ssize_t:
        return self.final_states.size()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def end_path(self, final_state: cython.int) -> cython.int:
        """Make the arcs appended since the last call a path that ends here."""
        self.bounds.push_back(self.arcs.size())
        self.final_states.push_back(final_state)
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _select(self, rank: cython.int, path: cython.pointer[vector[cython.int]]) -> cython.int:
        """Copy out a path's arcs and return its final state."""
        if not 0 <= rank < len(self):
            raise IndexError(f"there is no path {rank}")
        first = self.arcs.begin()
        path.assign(first + self.bounds[rank], first + self.bounds[rank + 1])
        return self.final_states[rank]

    def through(self, twin: Lattice) -> Paths:
        """Return the same paths in a lattice that differs only in its costs."""
        if twin.first_arc != self.lattice.first_arc:
            raise ValueError("the lattices differ in shape")
        paths: Paths = Paths(twin)
        paths.arcs, paths.bounds, paths.final_states = self.arcs, self.bounds, self.final_states
        return paths

    def words(self, rank: int) -> list[int]:
        path = vector[cython.int]()
        self._select(rank, cython.address(path))
        return [self.lattice.arcs[index].word for index in path if self.lattice.arcs[index].word]

    def costs(self, rank: int) -> tuple[float, float]:
        """Return the graph and the acoustic cost, summed in float64."""
        path = vector[cython.int]()
        final: Arc = self.lattice.finals[self._select(rank, cython.address(path))]
        graph: cython.double = final.graph
        acoustic: cython.double = final.acoustic
        for index in path:
            graph += self.lattice.arcs[index].graph
            acoustic += self.lattice.arcs[index].acoustic
        return graph, acoustic

    def linear(self, rank: int) -> Lattice:
        """Return a lattice of just this path's arcs."""
        path = vector[cython.int]()
        final_state = self._select(rank, cython.address(path))
        linear: Lattice = Lattice.__new__(Lattice)
        extract_path(self.lattice, cython.address(path), final_state, linear)
        return linear

    def nbest_entry(self, rank: int, padded: cython.bint) -> Lattice:
        """Return the path as `lattice-to-nbest` writes it, with epsilons joined to words.

        If `padded`, as it is for n > 1, an epsilon leads and another carries the final weight.
        """
        path = vector[cython.int]()
        final: Arc = self.lattice.finals[self._select(rank, cython.address(path))]
        ids = self.lattice.ids.data()
        linear: Lattice = Lattice.__new__(Lattice)
        linear.start = linear.add_state()
        nothing = make_arc(0, -1, 0, 0)
        if padded:
            extend_path(linear, nothing, ids)
        for index in path:
            extend_path(linear, self.lattice.arcs[index], ids)
        if padded or final.ids_count:
            extend_path(linear, final, ids)
            final = nothing
        final.ids_start = 0
        linear.finals[linear.num_states - 1] = final
        linear.finish()
        return linear


def check_list_size(lattice: Lattice, count: int, with_repeats: bool = False) -> None:
    """Refuse at once a list of `count` paths that would pass the limit. Sorts if need be."""
    if count > MOST_PATHS and (with_repeats or _count_paths(lattice) > MOST_PATHS):
        raise KaldiPyError(f"a list holds at most {MOST_PATHS:,} paths, the limit; ask for fewer")


@cython.cfunc
@cython.exceptval(-1, check=False)
def _count_paths(lattice: Lattice) -> cython.double:
    require_sorted(lattice)
    onward = vector[cython.double]()
    onward.resize(lattice.num_states)
    for state in range(lattice.num_states - 1, -1, -1):
        onward[state] = lattice.is_final(state)
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            onward[state] += onward[lattice.arcs[index].target]
    return onward[lattice.start] if lattice.start >= 0 else 0


def viterbi_path(lattice: Lattice) -> Paths:
    """Return the one path of `lattice-best-path`, or none. Sorts the lattice if need be."""
    search: PathSearch = PathSearch()
    paths: Paths = Paths(lattice)
    with cython.nogil:
        search.sweep(lattice)
        final_state = search.trace(lattice, 0)
        if final_state >= 0:
            paths.arcs.swap(search.path)
            paths.end_path(final_state)
    return paths


def random_paths(lattice: Lattice, count: cython.int, random: Callable[[], float]) -> Paths:
    """Draw paths, picking evenly among a state's arcs and final weight. Trims and sorts."""
    check_list_size(lattice, count, with_repeats=True)
    connect(lattice)
    require_sorted(lattice)
    paths: Paths = Paths(lattice)
    for _ in range(count if lattice.start >= 0 else 0):
        state: cython.int = lattice.start
        while True:
            index: cython.int = lattice.first_arc[state]
            choices: cython.int = lattice.first_arc[state + 1] - index + lattice.is_final(state)
            if choices > 1:
                index += int(random() * choices)
            if index == lattice.first_arc[state + 1]:
                break
            paths.arcs.push_back(index)
            state = lattice.arcs[index].target
        paths.end_path(state)
    return paths
