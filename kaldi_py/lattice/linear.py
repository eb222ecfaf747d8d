"""Lattices that hold a single path."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.table.int_vector import IntVector

from kaldi_py.errors import KaldiPyError


def linear_parts(lattice: Lattice) -> tuple[IntVector, IntVector, float, float]:
    """Words, transition-ids, graph cost and acoustic cost. The sums are float32, as Kaldi's."""
    words: IntVector = IntVector.__new__(IntVector)
    ids: IntVector = IntVector.__new__(IntVector)
    graph: cython.float = 0
    acoustic: cython.float = 0
    state: cython.int = lattice.start
    for _ in range(lattice.num_states if state >= 0 else 0):
        first = lattice.first_arc[state]
        ends = lattice.is_final(state)
        if lattice.first_arc[state + 1] - first + ends != 1:
            break
        arc: Arc = lattice.finals[state] if ends else lattice.arcs[first]
        graph += arc.graph
        acoustic += arc.acoustic
        if arc.word:
            words.values.push_back(arc.word)
        for index in range(arc.ids_start, arc.ids_start + arc.ids_count):
            if lattice.ids[index]:
                ids.values.push_back(lattice.ids[index])
        if ends:
            return words, ids, graph, acoustic
        state = arc.target
    raise KaldiPyError("the lattice is not a single path")
