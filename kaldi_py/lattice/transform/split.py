"""Splitting arcs at chosen frames.

The pieces sort and sum like Kaldi's expansion to an arc per frame, at a fraction of its size.
"""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc, not_final
from cython.cimports.libcpp.vector import vector


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _add_pieces(
    pieces: Lattice, state: cython.int, arc: Arc, cut_before: cython.p_char
) -> cython.int:
    end: cython.int = arc.ids_start + arc.ids_count
    for place in range(arc.ids_start + 1, end):
        if cut_before[place]:
            first: Arc = arc
            first.target, first.ids_count = pieces.add_state(), place - arc.ids_start
            pieces.add_arc(state, first)
            state, arc = first.target, Arc(0, arc.target, 0, 0, place, end - place)
    return pieces.add_arc(state, arc)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def split_arcs(
    lattice: Lattice, cut_before: cython.pointer[vector[cython.char]], pieces: Lattice
) -> cython.int:
    """Cut arcs before the ids that `cut_before` flags. First pieces keep word and costs.

    The frames of final weights move to arcs.
    """
    pieces.clear()
    pieces.start, pieces.num_states = lattice.start, lattice.num_states
    pieces.finals, pieces.ids = lattice.finals, lattice.ids
    for state in range(lattice.num_states):
        final: Arc = lattice.finals[state]
        if final.ids_count:
            final.target = pieces.add_state()
            pieces.finals[state], pieces.finals[final.target] = not_final(), make_arc(0, -1, 0, 0)
            _add_pieces(pieces, state, final, cut_before.data())
        for index in range(lattice.first_arc[state], lattice.first_arc[state + 1]):
            _add_pieces(pieces, state, lattice.arcs[index], cut_before.data())
    return pieces.finish()
