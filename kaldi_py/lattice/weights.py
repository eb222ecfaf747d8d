"""Scaling costs and adding a word penalty, in place and rounded as Kaldi rounds."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.libc.math import INFINITY


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _transform(arc: cython.pointer[Arc], matrix: cython.p_double) -> cython.void:
    graph: cython.double = arc.graph
    acoustic: cython.double = arc.acoustic
    # An infinite cost means "no way through", which a zero in the matrix would turn into NaN.
    if graph == INFINITY or acoustic == INFINITY:
        arc.graph = arc.acoustic = INFINITY
    else:
        arc.graph = matrix[0] * graph + matrix[1] * acoustic
        arc.acoustic = matrix[2] * graph + matrix[3] * acoustic


@cython.ccall
@cython.nogil
@cython.exceptval(check=False)
def scale(
    lattice: Lattice,
    lm_scale: cython.double,
    acoustic_scale: cython.double,
    acoustic_to_lm: cython.double = 0,
    lm_to_acoustic: cython.double = 0,
) -> cython.int:
    """Scale both costs in place. Kaldi's scales are float32, and their inverses float64."""
    if lm_scale == 1 and acoustic_scale == 1 and acoustic_to_lm == 0 and lm_to_acoustic == 0:
        return 0
    matrix = cython.declare(cython.double[4])
    matrix[0], matrix[1] = lm_scale, acoustic_to_lm
    matrix[2], matrix[3] = lm_to_acoustic, acoustic_scale
    for index in range(lattice.arcs.size()):
        _transform(lattice.arcs.data() + index, matrix)
    for state in range(lattice.num_states):
        _transform(lattice.finals.data() + state, matrix)
    # OpenFst forgets what it knew about the order whenever an arc is rewritten.
    lattice.marked_sorted &= lattice.arcs.empty()
    return 0


@cython.ccall
@cython.nogil
@cython.exceptval(check=False)
def add_penalty(lattice: Lattice, penalty: cython.float) -> cython.int:
    """Add to the graph cost of every arc that has a word."""
    for index in range(lattice.arcs.size()):
        if lattice.arcs[index].word != 0:
            lattice.arcs[index].graph += penalty
            lattice.marked_sorted = False
    return 0


@cython.ccall
@cython.nogil
@cython.exceptval(check=False)
def inverse_scale(inv_acoustic_scale: cython.float) -> cython.float:
    """Return the acoustic scale that an LM weight stands for."""
    return 1.0 / cython.cast(cython.double, inv_acoustic_scale)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def is_cheaper(
    graph: cython.float,
    acoustic: cython.float,
    other_graph: cython.float,
    other_acoustic: cython.float,
) -> cython.bint:
    """Compare as Kaldi's lattice semiring does: by float32 total, then by graph cost."""
    total: cython.float = graph + acoustic
    other_total: cython.float = other_graph + other_acoustic
    return total < other_total or (total == other_total and graph < other_graph)


@cython.ccall
@cython.nogil
@cython.exceptval(check=False)
def add_to_finals(lattice: Lattice, cost: cython.float) -> cython.int:
    """Add to the graph cost of every path."""
    for state in range(lattice.num_states):
        lattice.finals[state].graph += cost
    return 0


@cython.ccall
@cython.nogil
@cython.exceptval(check=False)
def remove_ids(lattice: Lattice) -> cython.int:
    """Drop the alignments, and with them all times."""
    for index in range(lattice.arcs.size()):
        lattice.arcs[index].ids_start = lattice.arcs[index].ids_count = 0
    for state in range(lattice.num_states):
        lattice.finals[state].ids_start = lattice.finals[state].ids_count = 0
    lattice.ids.clear()
    lattice.marked_sorted &= lattice.arcs.empty()
    return 0
