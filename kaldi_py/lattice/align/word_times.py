"""When each word of a word-aligned path was said."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.linear import path_arcs
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.table.ctm import write_ctm_line
from cython.cimports.libcpp.vector import vector

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def write_word_ctm(
    sink: Sink,
    key: bytes,
    path: Lattice,
    frame_shift: cython.float,
    decimals: cython.int,
    with_silence: cython.bint,
    spell: Callable[[int], str] = str,
) -> bool:
    """False if frames are left in the final weight, which word alignment never leaves."""
    arcs = vector[Arc]()
    path_arcs(path, cython.address(arcs))
    final: Arc = arcs.back()
    arcs.pop_back()
    frame: cython.int = 0
    for arc in arcs:
        if arc.word or with_silence:
            duration: cython.float = frame_shift * arc.ids_count
            write_ctm_line(sink, key, frame_shift * frame, duration, arc.word, decimals, spell)
        frame += arc.ids_count
    return final.ids_count == 0
