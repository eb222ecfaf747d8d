"""Between the compact form and the one with an arc per frame, numbered as Kaldi numbers them."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc, not_final
from cython.cimports.kaldi_py.lattice.order import depth_first, top_sort
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libcpp.vector import vector


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _find_links(frames: Lattice, is_link: cython.pointer[vector[cython.char]]) -> cython.int:
    """Mark the links: inner states with one arc in, and one arc out that has no word."""
    arcs_in = vector[cython.int]()
    arcs_in.assign(frames.num_states, 0)
    for arc in frames.arcs:
        arcs_in[arc.target] += 1
    is_link.assign(frames.num_states, False)
    for state in range(frames.num_states):
        first = frames.first_arc[state]
        if (arcs_in[state] == 1) & (frames.first_arc[state + 1] == first + 1):
            is_inner: cython.bint = state != frames.start and not frames.is_final(state)
            is_link[0][state] = is_inner and frames.arcs[first].word == 0
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def merge_frames(
    frames: Lattice, wide_costs: cython.pointer[vector[cython.double]], merged: Lattice
) -> cython.int:
    """Join each chain of links into one arc.

    `wide_costs` is empty, or holds each arc's two costs in float64, to be summed unrounded.
    """
    merged.clear()
    if frames.start < 0:
        return 0
    is_link = vector[cython.char]()
    _find_links(frames, cython.address(is_link))
    entered, finished, new_state = vector[cython.int](), vector[cython.int](), vector[cython.int]()
    depth_first(frames, cython.address(entered), cython.address(finished))
    new_state.assign(frames.num_states, -1)
    merged.ids.reserve(frames.ids.size())
    merged.arcs.reserve(frames.arcs.size())
    merged.sources.reserve(frames.arcs.size())
    merged.finals.reserve(frames.num_states)
    for state in entered:
        if state & 0xFFFF == 0xFFFF:
            check_stop()
        if is_link[state]:
            continue
        if new_state[state] < 0:
            new_state[state] = merged.add_state()
        merged.finals[new_state[state]] = frames.finals[state]
        for first in range(frames.first_arc[state], frames.first_arc[state + 1]):
            index: cython.Py_ssize_t = first
            arc: Arc = frames.arcs[index]
            arc.ids_start = merged.ids.size()
            wide_graph: cython.double = 0
            wide_acoustic: cython.double = 0
            while True:
                for frame in range(frames.arcs[index].ids_count):
                    merged.ids.push_back(frames.ids[frames.arcs[index].ids_start + frame])
                if not wide_costs.empty():
                    wide_graph += wide_costs[0][2 * index]
                    wide_acoustic += wide_costs[0][2 * index + 1]
                if not is_link[arc.target]:
                    break
                index = frames.first_arc[arc.target]
                arc.graph += frames.arcs[index].graph
                arc.acoustic += frames.arcs[index].acoustic
                arc.target = frames.arcs[index].target
            if not wide_costs.empty() and index != first:
                arc.graph, arc.acoustic = wide_graph, wide_acoustic
            arc.ids_count = merged.ids.size() - arc.ids_start
            if new_state[arc.target] < 0:
                new_state[arc.target] = merged.add_state()
            arc.target = new_state[arc.target]
            merged.add_arc(new_state[state], arc)
    merged.start = new_state[frames.start]
    merged.finish()
    top_sort(merged)
    return 0


@cython.ccall
def to_compact(lattice: Lattice) -> Lattice:
    """Return the compact form, which may be the lattice itself."""
    if lattice.compact:
        return lattice
    merged: Lattice = Lattice()
    no_wide_costs = vector[cython.double]()
    with cython.nogil:
        merge_frames(lattice, cython.address(no_wide_costs), merged)
    return merged


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _add_chain(frames: Lattice, slot: cython.int, arc: Arc) -> cython.int:
    """Spread an arc or a final weight over its frames, the first of which goes in `slot`.

    Each later frame leaves a new state, so its arc is the next at the end of the list.
    """
    ids = frames.ids.data() + arc.ids_start
    step: Arc = arc
    for frame in range(max(arc.ids_count, 1)):
        step.ids_start, step.ids_count = (
            arc.ids_start + frame,
            arc.ids_count > 0 and ids[frame] != 0,
        )
        step.target = arc.target
        if frame + 1 < arc.ids_count or arc.target < 0:
            step.target = frames.num_states
            frames.num_states += 1
        if frame == 0:
            frames.arcs[slot] = step
            step.word, step.graph, step.acoustic = 0, 0, 0
        else:
            frames.arcs.push_back(step)
            frames.first_arc.push_back(frames.arcs.size())
    if arc.target < 0:
        frames.first_arc.push_back(frames.arcs.size())
        frames.finals[frames.num_states - 1] = make_arc(0, -1, 0, 0)
    return 0


@cython.ccall
def to_frames(lattice: Lattice) -> Lattice:
    """Return the form with an arc per frame, which may be the lattice itself."""
    if not lattice.compact:
        return lattice
    frames: Lattice = Lattice()
    with cython.nogil:
        frames.compact, frames.ids = False, lattice.ids
        frames.start, frames.num_states = lattice.start, lattice.num_states
        new_states: cython.size_t = 0
        for arc in lattice.arcs:
            new_states += max(arc.ids_count, 1) - 1
        for arc in lattice.finals:
            new_states += arc.ids_count
        frames.finals.reserve(lattice.num_states + new_states + 1)  # Reversing adds a state.
        frames.finals.assign(lattice.num_states + new_states, not_final())
        frames.first_arc.reserve(frames.finals.size() + 1)
        timed_finals: cython.int = 0
        for state in range(lattice.num_states):
            timed_finals += lattice.finals[state].ids_count > 0
            frames.first_arc.push_back(lattice.first_arc[state + 1] + timed_finals)
        frames.arcs.reserve(lattice.arcs.size() + new_states)
        frames.arcs.resize(frames.first_arc.back())
        slot: cython.int = 0
        for state in range(lattice.num_states):
            if state & 1023 == 1023:
                check_stop()
            if lattice.finals[state].ids_count:
                _add_chain(frames, slot, lattice.finals[state])
                slot += 1
            else:
                frames.finals[state] = lattice.finals[state]
            for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
                _add_chain(frames, slot, lattice.arcs[index])
                slot += 1
        frames.marked_sorted = frames.is_sorted()
    return frames
