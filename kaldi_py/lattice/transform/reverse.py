"""Turning a lattice round, for language models that read from right to left."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.forms import to_frames
from cython.cimports.kaldi_py.lattice.lattice import Lattice, make_arc, not_final
from cython.cimports.kaldi_py.lattice.order import IncomingArcs, list_incoming
from cython.cimports.kaldi_py.native.stopping import check_stop
from cython.cimports.libc.math import INFINITY


def reverse(lattice: Lattice) -> Lattice:
    """Return the frame form with every path reversed, numbered as OpenFst numbers it.

    State n becomes n + 1. A new start has an epsilon to each final state, with its weight. An
    input in frame form is left empty, since its memory is used again.
    """
    frames = to_frames(lattice)
    result: Lattice = Lattice()
    incoming = cython.declare(IncomingArcs)
    with cython.nogil:
        check_stop()
        list_incoming(frames, cython.address(incoming))
        check_stop()
        for state in range(frames.num_states):
            final = frames.finals.data() + state
            if final.graph != INFINITY or final.acoustic != INFINITY:
                result.arcs.push_back(make_arc(0, state + 1, final.graph, final.acoustic))
                final[0] = not_final()
        num_finals: cython.int = result.arcs.size()
        result.first_arc.reserve(frames.num_states + 2)
        for first in incoming.first:
            result.first_arc.push_back(num_finals + first)
        result.arcs.reserve(num_finals + frames.arcs.size())
        for entering in incoming.arcs:
            result.arcs.push_back(frames.arcs[entering.index])
            cython.address(result.arcs.back()).target = entering.source + 1
        result.compact, result.start, result.num_states = False, 0, frames.num_states + 1
        result.ids.swap(frames.ids)
        result.finals.swap(frames.finals)
        result.finals.push_back(not_final())
        if frames.start >= 0:
            result.finals[frames.start + 1] = make_arc(0, -1, 0, 0)
        result.marked_sorted = result.is_sorted()
        frames.clear()
    return result
