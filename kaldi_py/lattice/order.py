"""A lattice's topology: incoming arcs, topological order, and states on no complete path."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.order import EnteringArc, IncomingArcs
from cython.cimports.libcpp.algorithm import reverse
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def list_incoming(lattice: Lattice, incoming: cython.pointer[IncomingArcs]) -> cython.int:
    """Group all arcs by their target states, each state's in the order of their indices."""
    incoming.first.assign(lattice.num_states + 2, 0)
    incoming.arcs.resize(lattice.arcs.size())
    first = incoming.first.data()
    for arc in lattice.arcs:
        first[arc.target + 2] += 1
    for state in range(lattice.num_states):
        first[state + 2] += first[state + 1]
    # Each state's entry starts one place up, and moves to its own as the state before is filled.
    for state in range(lattice.num_states):
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            free = first + lattice.arcs[index].target + 1
            incoming.arcs[free[0]] = EnteringArc(state, index)
            free[0] += 1
    incoming.first.pop_back()
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def depth_first(
    lattice: Lattice,
    entered: cython.pointer[vector[cython.int]],
    finished: cython.pointer[vector[cython.int]],
) -> cython.bint:
    """List all states in preorder and in postorder. False if there is a cycle.

    The search takes arcs in stored order, from the start and then from each unseen state.
    """
    unseen: cython.int = -1
    left: cython.int = -2
    next_arc = vector[cython.int]()
    next_arc.assign(lattice.num_states, unseen)
    entered.reserve(lattice.num_states)
    finished.reserve(lattice.num_states)
    stack = vector[cython.int]()
    acyclic: cython.bint = True
    for turn in range(-1, lattice.num_states):
        state: cython.int = lattice.start if turn < 0 else turn
        if state < 0 or next_arc[state] != unseen:
            continue
        entered.push_back(state)
        index: cython.int = lattice.first_arc[state]
        next_arc[state] = index
        while True:
            if index < lattice.first_arc[state + 1]:
                target = lattice.arcs[index].target
                index += 1
                if next_arc[target] == unseen:
                    next_arc[state] = index
                    stack.push_back(state)
                    entered.push_back(target)
                    state, index = target, lattice.first_arc[target]
                    next_arc[state] = index
                elif next_arc[target] != left:
                    acyclic = False
                continue
            next_arc[state] = left
            finished.push_back(state)
            if stack.empty():
                break
            state = stack.back()
            stack.pop_back()
            index = next_arc[state]
    return acyclic


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def renumber(lattice: Lattice, order: cython.pointer[vector[cython.int]]) -> cython.int:
    """Make state `order[n]` state n. States not listed go, with the arcs into them."""
    count: cython.int = order.size()
    new_state = vector[cython.int]()
    new_state.assign(lattice.num_states, -1)
    for state in range(count):
        new_state[order[0][state]] = state
    arcs, finals, first_arc = vector[Arc](), vector[Arc](), vector[cython.int]()
    arcs.reserve(lattice.arcs.size())
    finals.reserve(count)
    first_arc.reserve(count + 1)
    first_arc.push_back(0)
    for old in order[0]:
        for index in range(lattice.first_arc[old], lattice.first_arc[old + 1]):
            target = new_state[lattice.arcs[index].target]
            if target >= 0:
                arcs.push_back(lattice.arcs[index])
                arcs.back().target = target
        first_arc.push_back(arcs.size())
        finals.push_back(lattice.finals[old])
    lattice.arcs.swap(arcs)
    lattice.finals.swap(finals)
    lattice.first_arc.swap(first_arc)
    lattice.num_states = count
    if lattice.start >= 0:
        lattice.start = new_state[lattice.start]
    lattice.marked_sorted = lattice.marked_sorted and lattice.is_sorted()
    return 0


@cython.ccall
@cython.nogil
@cython.exceptval(-1, check=False)
def top_sort(lattice: Lattice) -> cython.bint:
    """Renumber in reverse postorder, as OpenFst does. With a cycle: False, and no change."""
    entered, order = vector[cython.int](), vector[cython.int]()
    if not depth_first(lattice, cython.address(entered), cython.address(order)):
        return False
    reverse(order.begin(), order.end())
    lattice.marked_sorted = False
    renumber(lattice, cython.address(order))
    lattice.marked_sorted = True
    return True


@cython.ccall
@cython.nogil
@cython.exceptval(-1, check=False)
def require_sorted(lattice: Lattice, trust_mark: cython.bint = False) -> cython.int:
    """Sort unless already sorted, and refuse a cycle.

    With `trust_mark`, a sorted lattice whose header does not say so is renumbered too.
    """
    if not lattice.marked_sorted and (trust_mark or not lattice.is_sorted()):
        if not top_sort(lattice):
            with cython.gil:
                raise KaldiPyError("the lattice has a cycle")
    lattice.marked_sorted = True
    return 0


@cython.ccall
@cython.nogil
@cython.exceptval(-1, check=False)
def connect(lattice: Lattice) -> cython.int:
    """Drop the states on no complete path; the rest keep their order. Cycles are allowed."""
    reached, useful = vector[cython.char](), vector[cython.char]()
    reached.assign(lattice.num_states, False)
    useful.assign(lattice.num_states, False)
    incoming = cython.declare(IncomingArcs)
    list_incoming(lattice, cython.address(incoming))
    stack = vector[cython.int]()
    if lattice.start >= 0:
        reached[lattice.start] = True
        stack.push_back(lattice.start)
    while not stack.empty():
        state: cython.int = stack.back()
        stack.pop_back()
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            target = lattice.arcs[index].target
            if not reached[target]:
                reached[target] = True
                stack.push_back(target)
    for state in range(lattice.num_states):
        if reached[state] and lattice.is_final(state):
            useful[state] = True
            stack.push_back(state)
    while not stack.empty():
        state = stack.back()
        stack.pop_back()
        for place in range(incoming.first[state], incoming.first[state + 1]):
            source = incoming.arcs[place].source
            if reached[source] and not useful[source]:
                useful[source] = True
                stack.push_back(source)
    for state in range(lattice.num_states):
        if useful[state]:
            stack.push_back(state)
    if stack.empty():
        lattice.start = -1
    elif cython.cast(cython.int, stack.size()) == lattice.num_states:
        return 0
    return renumber(lattice, cython.address(stack))
