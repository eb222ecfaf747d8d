"""Depth: the number of arcs that cross a frame. Each function sorts the lattice if need be."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.costs import backward_costs, forward_costs
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import connect, require_sorted
from cython.cimports.kaldi_py.lattice.search.best_path import PathSearch
from cython.cimports.kaldi_py.lattice.times import num_frames, state_times
from cython.cimports.kaldi_py.table.int_vector import IntVector
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.utility import pair
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError


def mean_depth(lattice: Lattice) -> tuple[float, int]:
    """Return the depth, in float32, and the frames. Without frames the depth is 1."""
    frames = num_frames(lattice)
    crossings: cython.longlong = 0
    for arc in lattice.arcs:
        crossings += arc.ids_count
    for arc in lattice.finals:
        crossings += arc.ids_count
    if frames == 0:
        return 1.0, 0
    depth: cython.float = cython.cast(cython.float, crossings) / cython.cast(cython.float, frames)
    return depth, frames


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _count_crossings(
    lattice: Lattice,
    times: cython.pointer[vector[cython.int]],
    depths: cython.pointer[vector[cython.int]],
) -> cython.int:
    """Fill both vectors, and return the greatest depth. Dead ends may run past the last frame."""
    require_sorted(lattice)
    frames = state_times(lattice, times)
    depths.assign(frames + 1, 0)
    change = depths.data()
    for state in range(lattice.num_states):
        begin: cython.int = times[0][state]
        if 0 <= begin < frames:
            change[begin] += lattice.first_arc[state + 1] - lattice.first_arc[state] + 1
            change[min(begin + lattice.finals[state].ids_count, frames)] -= 1
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                change[min(begin + lattice.arcs[index].ids_count, frames)] -= 1
    deepest: cython.int = 0
    for frame in range(frames):
        change[frame + 1] += change[frame]
        deepest = max(deepest, change[frame])
    depths.pop_back()
    return deepest


def depth_per_frame(lattice: Lattice) -> IntVector:
    times = vector[cython.int]()
    depths: IntVector = IntVector.__new__(IntVector)
    _count_crossings(lattice, cython.address(times), cython.address(depths.values))
    return depths


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _rank_arcs(
    lattice: Lattice,
    search: PathSearch,
    ranking: cython.pointer[vector[pair[cython.double, cython.int]]],
) -> cython.int:
    """List the arcs by the cost of the best path through each, cheapest first."""
    forward, backward = vector[cython.double](), vector[cython.double]()
    forward_costs(lattice, cython.address(forward), False)
    backward_costs(lattice, cython.address(backward), False)
    ranking.resize(lattice.arcs.size())
    for state in range(lattice.num_states):
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            arc: Arc = lattice.arcs[index]
            ranking[0][index].first = (
                forward[state] + arc.graph + arc.acoustic + backward[arc.target]
            )
            ranking[0][index].second = index
    # Two tied best paths could otherwise each lose an arc to the other, and leave nothing.
    search.sweep(lattice)
    search.trace(lattice, 0)
    for index in search.path:
        ranking[0][index].first = -INFINITY
    sort(ranking.begin(), ranking.end())
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _cut_arcs(
    lattice: Lattice, times: cython.p_int, frames: cython.int, limit: cython.int, search: PathSearch
) -> cython.int:
    """Lead each arc that has `limit` better ones at some frame to a dead end."""
    ranking = vector[pair[cython.double, cython.int]]()
    _rank_arcs(lattice, search, cython.address(ranking))
    dead_end = lattice.add_state()
    lattice.first_arc.push_back(lattice.arcs.size())
    counts = vector[cython.int]()
    counts.assign(frames, 0)
    better = counts.data()
    for entry in ranking:
        if entry.first == INFINITY:
            lattice.arcs[entry.second].target = dead_end
            continue
        arc = lattice.arcs.data() + entry.second
        end: cython.int = times[arc.target]
        crowded: cython.int = 0
        for frame in range(end - arc.ids_count, end):
            crowded |= better[frame] >= limit
            better[frame] += 1
        if crowded:
            arc.target = dead_end
    return 0


def limit_depth(lattice: Lattice, limit: cython.int) -> None:
    """Keep only arcs that are among the best `limit` at each of their frames, in place."""
    if limit < 1:
        raise KaldiPyError(f"the depth limit must be at least 1, not {limit}")
    times, depths = vector[cython.int](), vector[cython.int]()
    search: PathSearch = PathSearch()
    with cython.nogil:
        lattice.check_costs()
        if _count_crossings(lattice, cython.address(times), cython.address(depths)) > limit:
            _cut_arcs(lattice, times.data(), depths.size(), limit, search)
        connect(lattice)
