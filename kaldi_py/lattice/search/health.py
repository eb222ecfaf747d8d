"""The size of a lattice, and what is wrong with it."""

from __future__ import annotations

from collections import namedtuple

import cython
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lattice.costs import total_cost
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.lattice.order import connect
from cython.cimports.libc.math import INFINITY

from kaldi_py.errors import KaldiPyError
from kaldi_py.lattice.search.depth import mean_depth

# `dead_states` are on no complete path. `fault` is empty if the lattice can be scored and timed.
Health = namedtuple("Health", ["states", "arcs", "frames", "depth", "dead_states", "fault"])


@cython.cfunc
def _check_words(lattice: Lattice, words: SymbolTable) -> cython.void:
    for arc in lattice.arcs:
        if arc.word and not words.find(arc.word).length:
            raise KaldiPyError(f"word id {arc.word} is not in {words.name}")


def examine(lattice: Lattice, words: SymbolTable | None = None) -> Health:
    """Measure a lattice for `info`, having sorted and trimmed it."""
    states, arcs = lattice.num_states, lattice.arcs.size()
    try:
        if lattice.start < 0:
            raise KaldiPyError("the lattice is empty")
        if total_cost(lattice, False) == INFINITY:
            raise KaldiPyError("the lattice has no complete path")
        if words is not None:
            _check_words(lattice, words)
        depth, frames = mean_depth(lattice)
    except KaldiPyError as error:
        return Health(states, arcs, 0, 0.0, 0, str(error))
    connect(lattice)
    return Health(states, arcs, frames, depth, states - lattice.num_states, "")
