"""Merging states that have the same future."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import connect, require_sorted
from cython.cimports.kaldi_py.native.matching import (
    common_length,
    cost_cell,
    costs_match,
    hash_ids,
    mix,
)
from cython.cimports.libcpp.algorithm import sort
from cython.cimports.libcpp.unordered_map import unordered_map
from cython.cimports.libcpp.vector import vector

from kaldi_py.lattice.determinize.determinize import DELTA
from kaldi_py.lattice.transform.push import push_costs, push_ids


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _has_lower_word(one: Arc, other: Arc) -> cython.bint:
    return one.word < other.word


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _list_exits(
    lattice: Lattice, state: cython.int, exits: cython.pointer[vector[Arc]]
) -> cython.int:
    """A state's arcs by word, and then its final weight if it has one."""
    arcs = lattice.arcs.begin()
    exits.assign(arcs + lattice.first_arc[state], arcs + lattice.first_arc[state + 1])
    sort(exits.begin(), exits.end(), _has_lower_word)
    if lattice.is_final(state):
        exits.push_back(lattice.finals[state])
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _hash(
    exits: cython.pointer[vector[Arc]], ids: cython.p_int, delta: cython.float
) -> cython.ulonglong:
    code: cython.ulonglong = 0
    for arc in exits[0]:
        code = mix(mix(mix(code, arc.word), arc.target), cost_cell(arc.graph, arc.acoustic, delta))
        code = mix(code, hash_ids(ids + arc.ids_start, arc.ids_count))
    return code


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
            and costs_match(one.graph - other.graph, one.acoustic - other.acoustic, delta)
            and common_length(ids + one.ids_start, ids + other.ids_start, count) == count
        ):
            return False
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _redirect_arcs(lattice: Lattice, delta: cython.float) -> cython.int:
    """Point each arc at the last state that is like its target."""
    stand_in, next_with_code = vector[cython.int](), vector[cython.int]()
    stand_in.resize(lattice.num_states)
    next_with_code.resize(lattice.num_states)
    # State 0 comes last, so 0 can end the lists.
    first_with_code = unordered_map[cython.ulonglong, cython.int]()
    first_with_code.reserve(lattice.num_states)
    exits, others = vector[Arc](), vector[Arc]()
    for state in range(lattice.num_states - 1, -1, -1):
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            lattice.arcs[index].target = stand_in[lattice.arcs[index].target]
        _list_exits(lattice, state, cython.address(exits))
        code = _hash(cython.address(exits), lattice.ids.data(), delta)
        twin: cython.int = first_with_code[code]
        while twin:
            _list_exits(lattice, twin, cython.address(others))
            if _are_alike(cython.address(exits), cython.address(others), lattice.ids.data(), delta):
                break
            twin = next_with_code[twin]
        if not twin:
            twin = state
            next_with_code[state] = first_with_code[code]
            first_with_code[code] = state
        stand_in[state] = twin
    return 0


def merge_states(lattice: Lattice, delta: cython.float = DELTA) -> None:
    """In place, leaving the lattice sorted. Costs within `delta` count as equal."""
    with cython.nogil:
        require_sorted(lattice)
        _redirect_arcs(lattice, delta)
        connect(lattice)


def minimize(lattice: Lattice) -> None:
    """Push, then merge, in place. A determinized lattice ends up with the fewest states."""
    push_ids(lattice)
    push_costs(lattice)
    merge_states(lattice)
