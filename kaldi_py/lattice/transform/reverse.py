"""Turning a lattice round, for language models that read from right to left."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.forms import to_frames
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice, make_arc, not_final
from cython.cimports.kaldi_py.lattice.order import IncomingArcs, list_incoming


def reverse(lattice: Lattice) -> Lattice:
    """Return the frame form with every path reversed, numbered as OpenFst numbers it.

    State n becomes n + 1. A new start has an epsilon to each final state, with its weight.
    """
    frames = to_frames(lattice)
    result: Lattice = Lattice()
    incoming = cython.declare(IncomingArcs)
    with cython.nogil:
        list_incoming(frames, cython.address(incoming))
        result.compact, result.ids = False, frames.ids
        result.start, result.num_states = 0, frames.num_states + 1
        result.finals.assign(result.num_states, not_final())
        if frames.start >= 0:
            result.finals[frames.start + 1] = make_arc(0, -1, 0, 0)
        for state in range(frames.num_states):
            if frames.is_final(state):
                final: Arc = frames.finals[state]
                result.arcs.push_back(make_arc(0, state + 1, final.graph, final.acoustic))
        num_finals: cython.int = result.arcs.size()
        result.first_arc.reserve(result.num_states + 1)
        for first in incoming.first:
            result.first_arc.push_back(num_finals + first)
        result.arcs.reserve(num_finals + frames.arcs.size())
        for entering in incoming.arcs:
            arc: Arc = frames.arcs[entering.index]
            arc.target = entering.source + 1
            result.arcs.push_back(arc)
        result.marked_sorted = result.is_sorted()
    return result
