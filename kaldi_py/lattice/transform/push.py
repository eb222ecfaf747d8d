"""Moving transition-ids and costs as near the start as they go, in place. No path changes."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, not_final
from cython.cimports.kaldi_py.lattice.order import require_sorted
from cython.cimports.kaldi_py.lattice.weights import is_cheaper
from cython.cimports.kaldi_py.native.matching import common_length
from cython.cimports.libc.math import INFINITY
from cython.cimports.libcpp.vector import vector


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _copy_ids(
    lattice: Lattice, arc: cython.pointer[Arc], skip: cython.int, end: cython.int, out: Lattice
) -> cython.int:
    """Add ids `skip` to `end` of a path that starts with this arc, and return where they start.

    All paths that start with it must agree on them.
    """
    first: cython.int = out.ids.size()
    while skip < end:
        stop: cython.int = min(end, arc.ids_count)
        if skip < stop:
            out.add_ids(lattice.ids.data() + arc.ids_start + skip, stop - skip)
        skip, end = max(skip - stop, 0), end - stop
        if end:
            arc = _way_out(lattice, arc.target)
    return first


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _way_out(lattice: Lattice, state: cython.int) -> cython.pointer[Arc]:
    if lattice.is_final(state):
        return lattice.finals.data() + state
    return lattice.arcs.data() + lattice.first_arc[state]


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _shared_lead(
    lattice: Lattice, state: cython.int, leads: cython.p_int, scratch: Lattice
) -> cython.int:
    """Count the ids that all paths from a state start with, given the later states' `leads`."""
    first, end = lattice.first_arc[state], lattice.first_arc[state + 1]
    if not lattice.is_final(state) and first == end:
        return 0
    model = _way_out(lattice, state)
    lead: cython.int = model.ids_count
    if model.target >= 0:
        lead += leads[model.target]
        first += 1
    for index in range(first, end):
        arc = lattice.arcs.data() + index
        lead = min(lead, arc.ids_count + leads[arc.target])
        # Most arcs differ early on, which shows without looking past them.
        overlap: cython.int = min(lead, model.ids_count, arc.ids_count)
        ids = lattice.ids.data()
        same = common_length(ids + model.ids_start, ids + arc.ids_start, overlap)
        if same == overlap and overlap < lead:
            scratch.ids.clear()
            _copy_ids(lattice, model, 0, lead, scratch)
            _copy_ids(lattice, arc, 0, lead, scratch)
            same = common_length(scratch.ids.data(), scratch.ids.data() + lead, lead)
        lead = same
    return lead


@cython.ccall
def push_ids(lattice: Lattice) -> cython.int:
    pushed: Lattice = Lattice.__new__(Lattice)
    leads = vector[cython.int]()
    with cython.nogil:
        require_sorted(lattice)
        leads.assign(lattice.num_states, 0)
        for state in range(lattice.num_states - 1, lattice.start, -1):
            leads[state] = _shared_lead(lattice, state, leads.data(), pushed)
        pushed.ids.clear()
        pushed.ids.reserve(2 * lattice.ids.size())
        # States are rewritten in order, and read only those after them.
        for state in range(lattice.num_states):
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                arc = lattice.arcs.data() + index
                _shift_ids(lattice, arc, leads[state], leads[arc.target], pushed)
            if lattice.is_final(state):
                _shift_ids(lattice, lattice.finals.data() + state, leads[state], 0, pushed)
            else:
                lattice.finals[state] = not_final()
        lattice.ids.swap(pushed.ids)
        lattice.marked_sorted = lattice.arcs.empty()
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _shift_ids(
    lattice: Lattice, arc: cython.pointer[Arc], lost: cython.int, gained: cython.int, out: Lattice
) -> cython.int:
    end: cython.int = arc.ids_count + gained
    arc.ids_start = _copy_ids(lattice, arc, lost, end, out)
    arc.ids_count = end - lost
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _best_to_end(lattice: Lattice, state: cython.int, rest: cython.pointer[Arc]) -> Arc:
    best: Arc = lattice.finals[state]
    for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
        arc: Arc = lattice.arcs[index]
        arc.graph += rest[arc.target].graph
        arc.acoustic += rest[arc.target].acoustic
        if is_cheaper(arc.graph, arc.acoustic, best.graph, best.acoustic):
            best = arc
    return best


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_finite(arc: Arc) -> cython.bint:
    return arc.graph < INFINITY and arc.acoustic < INFINITY


@cython.ccall
def push_costs(lattice: Lattice) -> cython.int:
    """Move costs forward, until the best way on from each state but the start is free."""
    rest = vector[Arc]()
    with cython.nogil:
        lattice.check_costs()
        require_sorted(lattice)
        if lattice.start < 0:
            return 0
        rest.resize(lattice.num_states)
        for state in range(lattice.num_states - 1, -1, -1):
            rest[state] = _best_to_end(lattice, state, rest.data())
        rest[lattice.start].graph = rest[lattice.start].acoustic = 0
        for state in range(lattice.num_states):
            here: Arc = rest[state]
            if not _is_finite(here):
                continue
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                arc = lattice.arcs.data() + index
                if _is_finite(rest[arc.target]):
                    arc.graph += rest[arc.target].graph - here.graph
                    arc.acoustic += rest[arc.target].acoustic - here.acoustic
            lattice.finals[state].graph -= here.graph
            lattice.finals[state].acoustic -= here.acoustic
        lattice.marked_sorted = lattice.arcs.empty()
    return 0
