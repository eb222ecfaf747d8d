"""Lattices that hold a single path."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc
from cython.cimports.kaldi_py.table.int_vector import IntVector
from cython.cimports.libcpp.algorithm import remove
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError


class NotLinearError(KaldiPyError):
    """A lattice has no path, or several."""


@cython.cfunc
@cython.exceptval(-1, check=False)
def path_arcs(lattice: Lattice, arcs: cython.pointer[vector[Arc]]) -> cython.int:
    """List the arcs in order, and last the final weight."""
    state: cython.int = lattice.start
    arcs.reserve(lattice.num_states)
    for _ in range(lattice.num_states if state >= 0 else 0):
        first, ends = lattice.first_arc[state], lattice.is_final(state)
        if lattice.first_arc[state + 1] - first + ends != 1:
            break
        if ends:
            arcs.push_back(lattice.finals[state])
            return 0
        arcs.push_back(lattice.arcs[first])
        state = lattice.arcs[first].target
    raise NotLinearError("the lattice is not a single path")


def is_linear(lattice: Lattice) -> bool:
    arcs = vector[Arc]()
    try:
        path_arcs(lattice, cython.address(arcs))
    except NotLinearError:
        return False
    return True


def linear_parts(lattice: Lattice) -> tuple[IntVector, IntVector, float, float]:
    """Return a path's words, transition-ids, and two costs, summed in float32 as by Kaldi."""
    words: IntVector = IntVector.__new__(IntVector)
    ids: IntVector = IntVector.__new__(IntVector)
    graph: cython.float = 0
    acoustic: cython.float = 0
    arcs = vector[Arc]()
    path_arcs(lattice, cython.address(arcs))
    words.values.reserve(arcs.size())
    ids.values.reserve(lattice.ids.size())
    for arc in arcs:
        graph += arc.graph
        acoustic += arc.acoustic
        if arc.word:
            words.values.push_back(arc.word)
        first = lattice.ids.data() + arc.ids_start
        ids.values.insert(ids.values.end(), first, first + arc.ids_count)
    ids.values.erase(remove(ids.values.begin(), ids.values.end(), 0), ids.values.end())
    return words, ids, graph, acoustic


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def extend_path(linear: Lattice, arc: Arc, ids: cython.p_const_int) -> cython.int:
    """Add an arc, whose ids lie in `ids`, to an unfinished path. An epsilon joins the last arc."""
    arc.ids_start = linear.add_ids(ids + arc.ids_start, arc.ids_count)
    if arc.word or linear.arcs.empty():
        arc.target = linear.add_state()
        return linear.add_arc(arc.target - 1, arc)
    last = cython.address(linear.arcs.back())
    last.graph += arc.graph
    last.acoustic += arc.acoustic
    last.ids_count += arc.ids_count
    return 0


@cython.ccall
def checked_words(words: IntVector) -> IntVector:
    """Return the word ids, having refused any that is negative."""
    for word in words.values:
        if word < 0:
            raise KaldiPyError(f"{word} cannot be a word id")
    return words


def make_linear(words: IntVector, ids: IntVector, graph: float, acoustic: float) -> Lattice:
    """Build a path from its `linear_parts`. As in Kaldi, word n is put at frame n."""
    linear: Lattice = Lattice.__new__(Lattice)
    num_words: cython.int = checked_words(words).values.size()
    num_ids: cython.int = ids.values.size()
    linear.arcs.reserve(num_words + 1)
    linear.sources.reserve(num_words + 1)
    linear.finals.reserve(num_words + 2)
    linear.ids.reserve(num_ids)
    linear.start = linear.add_state()
    frame: cython.int = 0
    while frame < max(num_words, num_ids):
        arc: Arc = make_arc(0, -1, 0, 0)
        if frame < num_words:
            arc.word = words.values[frame]
        # An arc takes one frame, or after the last word a whole run of them. Zeros are no ids.
        end: cython.int = min(frame + 1, num_ids) if frame < num_words else num_ids
        arc.ids_start = min(frame, num_ids)
        while frame + arc.ids_count < end and ids.values[frame + arc.ids_count]:
            arc.ids_count += 1
        extend_path(linear, arc, ids.values.data())
        frame += max(arc.ids_count, 1)
    linear.finals[linear.num_states - 1] = make_arc(0, -1, graph, acoustic)
    linear.finish()
    return linear
