"""The paths of a lattice that have a given word sequence."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.costs import add_costs, arc_cost
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.search.paths import Paths
from cython.cimports.kaldi_py.lattice.search.word_match import Reached
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.algorithm import reverse
from cython.cimports.libcpp.map import map as sorted_map
from cython.cimports.libcpp.unordered_set import unordered_set
from cython.cimports.libcpp.vector import vector
from cython.operator import dereference, preincrement

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _relax(
    places: cython.pointer[sorted_map[cython.longlong, Reached]],
    source: cython.longlong,
    target: cython.longlong,
    arc: Arc,
    index: cython.int,
) -> cython.int:
    cost = arc_cost(arc)
    if cost == INFINITY:
        return 0
    step: Reached = places[0][source]
    step = Reached(step.summed + cost, step.best + cost, index, source)
    if places.count(target):
        known: Reached = places[0][target]
        step.summed = known.summed = add_costs(known.summed, step.summed)
        if known.best <= step.best:
            step = known
    places[0][target] = step
    return 0


def match_words(
    lattice: Lattice, words: Iterable[int], wildcards: Iterable[int] = ()
) -> tuple[float, Paths]:
    """Return the log-summed cost of the paths with these words, and the cheapest, if any.

    `wildcards` in the lattice count as epsilons. Sorts the lattice if need be.
    """
    wanted: vector[cython.int] = words
    skipped: unordered_set[cython.int] = wildcards
    paths: Paths = Paths(lattice)
    require_sorted(lattice)
    # A place is a state and a count of words matched, numbered in topological order.
    count: cython.longlong = wanted.size()
    end = lattice.num_states * (count + 1)
    places = sorted_map[cython.longlong, Reached]()
    if lattice.start >= 0:
        places[lattice.start * (count + 1)] = Reached(0, 0, -1, -1)
    cursor = places.begin()
    while cursor != places.end() and dereference(cursor).first < end:
        place: cython.longlong = dereference(cursor).first
        state, matched = place // (count + 1), place % (count + 1)
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            arc: Arc = lattice.arcs[index]
            target = arc.target * (count + 1) + matched
            if arc.word == 0 or (not skipped.empty() and skipped.count(arc.word)):
                _relax(cython.address(places), place, target, arc, index)
            elif matched < count and arc.word == wanted[matched]:
                _relax(cython.address(places), place, target + 1, arc, index)
        if matched == count:
            _relax(cython.address(places), place, end, lattice.finals[state], -1)
        preincrement(cursor)
    if not places.count(end):
        return INFINITY, paths
    place = places[end].previous
    while places[place].arc >= 0:
        paths.arcs.push_back(places[place].arc)
        place = places[place].previous
    reverse(paths.arcs.begin(), paths.arcs.end())
    paths.end_path(places[end].previous // (count + 1))
    return places[end].summed, paths
