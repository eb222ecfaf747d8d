"""When each word of a word-aligned path was said."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.table.ctm import write_ctm_line
from cython.cimports.kaldi_py.table.sink import Sink


def path_end(lattice: Lattice) -> tuple[int, int] | None:
    """The final state and the frames in its weight, or None unless there is just one path."""
    state: cython.int = lattice.start
    for _ in range(lattice.num_states if state >= 0 else 0):
        first = lattice.first_arc[state]
        if lattice.first_arc[state + 1] - first + lattice.is_final(state) != 1:
            break
        if lattice.is_final(state):
            return state, lattice.finals[state].ids_count
        state = lattice.arcs[first].target
    return None


def write_word_ctm(
    sink: Sink,
    key: bytes,
    path: Lattice,
    final_state: cython.int,
    frame_shift: cython.float,
    decimals: cython.int,
    with_silence: cython.bint,
) -> None:
    """`final_state` must come from `path_end`."""
    state: cython.int = path.start
    frame: cython.int = 0
    while state != final_state:
        arc = path.arcs[path.first_arc[state]]
        if arc.word or with_silence:
            duration: cython.float = frame_shift * arc.ids_count
            write_ctm_line(sink, key, frame_shift * frame, duration, arc.word, decimals)
        frame += arc.ids_count
        state = arc.target
