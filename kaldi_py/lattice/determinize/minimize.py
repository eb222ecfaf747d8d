"""Merging states that have the same future."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import connect, require_sorted
from cython.cimports.kaldi_py.native.hash_tables import HashIndex
from cython.cimports.kaldi_py.native.matching import (
    common_length,
    cost_cell,
    costs_match,
    hash_ids,
    mix,
)
from cython.cimports.libc.math import fmax, fmin
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.vector import vector

from kaldi_py.lattice.determinize.determinize import DELTA
from kaldi_py.lattice.transform.push import push_costs, push_ids

# Kaldi compares only the totals of costs, and so can give a path another's split of its cost.
# Here each part must also agree, to within this many times the delta, which allows for rounding.
SPLIT_SLACK = cython.declare(cython.float, 16)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sorts_before(one: Arc, other: Arc) -> cython.bint:
    return one.word < other.word or (one.word == other.word and one.target < other.target)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _list_exits(
    lattice: Lattice, state: cython.int, exits: cython.pointer[vector[Arc]]
) -> cython.int:
    """List a state's arcs by word, and then its final weight if it has one."""
    arcs = lattice.arcs.begin()
    exits.assign(arcs + lattice.first_arc[state], arcs + lattice.first_arc[state + 1])
    sort(exits.begin(), exits.end(), _sorts_before)
    if lattice.is_final(state):
        exits.push_back(lattice.finals[state])
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _hash(
    exits: cython.pointer[vector[Arc]], ids: cython.p_int, delta: cython.float
) -> cython.ulonglong:
    """Hash a state's exits. Their costs count only if they have to be equal."""
    code: cython.ulonglong = 0
    for arc in exits[0]:
        code = mix(
            mix(mix(code, arc.word), arc.target), hash_ids(ids + arc.ids_start, arc.ids_count)
        )
        if delta == 0:
            code = mix(code, cost_cell(arc.graph, arc.acoustic, 0))
    return code


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _cost_band(
    exits: cython.pointer[vector[Arc]], delta: cython.float, shift: cython.int
) -> cython.longlong:
    """Number the band of the first graph cost. An alike state's is that for a shift of -1 or 1."""
    if delta == 0 or exits.empty():
        return 0
    slacks = cython.cast(cython.double, exits.front().graph) / (SPLIT_SLACK * delta) + 2 * shift
    return cython.cast(cython.longlong, fmin(fmax(slacks / 16 + 1e12 + 0.5, 0), 1e18))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _costs_agree(
    one: cython.pointer[Arc], other: cython.pointer[Arc], delta: cython.float
) -> cython.bint:
    if one.graph == other.graph and one.acoustic == other.acoustic:
        return True
    gap: cython.float = (one.graph + one.acoustic) - (other.graph + other.acoustic)
    return -delta <= gap <= delta and costs_match(
        one.graph - other.graph, one.acoustic - other.acoustic, SPLIT_SLACK * delta
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _are_alike(
    exits: cython.pointer[vector[Arc]],
    others: cython.pointer[vector[Arc]],
    ids: cython.p_int,
    delta: cython.float,
) -> cython.bint:
    if exits.size() != others.size():
        return False
    for index in range(exits.size()):
        one, other = exits.data() + index, others.data() + index
        count = one.ids_count
        if not (
            one.word == other.word
            and one.target == other.target
            and count == other.ids_count
            and _costs_agree(one, other, delta)
            and common_length(ids + one.ids_start, ids + other.ids_start, count) == count
        ):
            return False
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _redirect_arcs(lattice: Lattice, futures: HashIndex, delta: cython.float) -> cython.int:
    """Point each arc at the nearest later state that is like its target, and count those merged."""
    stand_in, kept = vector[cython.int](), vector[cython.int]()
    stand_in.resize(lattice.num_states)
    exits, others = vector[Arc](), vector[Arc]()
    own, ids = cython.address(exits), lattice.ids.data()
    for state in range(lattice.num_states - 1, -1, -1):
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            lattice.arcs[index].target = stand_in[lattice.arcs[index].target]
        _list_exits(lattice, state, own)
        code = _hash(own, ids, delta)
        twin: cython.int = -1
        for band in range(_cost_band(own, delta, -1), _cost_band(own, delta, 1) + 1):
            known = futures.first(code + band)
            while known > twin:
                _list_exits(lattice, kept[known], cython.address(others))
                if _are_alike(own, cython.address(others), ids, delta):
                    twin = known
                known = futures.following(known)
        if twin < 0:
            twin = futures.add(code + _cost_band(own, delta, 0))
            kept.push_back(state)
        stand_in[state] = kept[twin]
    if lattice.start >= 0:
        lattice.start = stand_in[lattice.start]
    return lattice.num_states - kept.size()


def merge_states(lattice: Lattice, delta: cython.float = DELTA, trim: cython.bint = True) -> None:
    """Merge alike states in place, leaving the lattice sorted. Costs within `delta` are equal.

    Without `trim`, dead ends stay if nothing is merged, as in Kaldi.
    """
    futures: HashIndex = HashIndex()
    with cython.nogil:
        lattice.check_costs()
        require_sorted(lattice)
        if _redirect_arcs(lattice, futures, delta) or trim:
            connect(lattice)


def minimize(lattice: Lattice, with_ids: bool = True, with_costs: bool = True) -> None:
    """Push, then merge, in place. A determinized lattice ends up with the fewest states."""
    if with_ids:
        push_ids(lattice)
    if with_costs:
        push_costs(lattice)
    merge_states(lattice, trim=False)
