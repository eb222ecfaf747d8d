"""When each word of a word-aligned path was said, and with which phones."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.alignments import split_phones
from cython.cimports.kaldi_py.lang.transitions import TransitionModel
from cython.cimports.kaldi_py.lattice.lattice import Arc, Lattice
from cython.cimports.kaldi_py.lattice.linear import path_arcs
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.table.ctm import write_ctm_line
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError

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
    """Write a line a word. Return False if the final weight has frames, as when unaligned."""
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


@cython.final
@cython.cclass
class PronouncedPath:
    """A word-aligned path. Arc n has the `phones` and `lengths` from `bounds[n]` to the next."""

    arcs: vector[Arc]
    phones: vector[cython.int]
    lengths: vector[cython.int]
    bounds: vector[cython.int]

    def __init__(self, model: TransitionModel, path: Lattice) -> None:
        path_arcs(path, cython.address(self.arcs))
        phones, lengths = cython.address(self.phones), cython.address(self.lengths)
        self.bounds.push_back(0)
        try:
            for index in range(self.arcs.size() - 1):
                arc: Arc = self.arcs[index]
                split_phones(model, path.ids.data() + arc.ids_start, arc.ids_count, phones, lengths)
                self.bounds.push_back(phones.size())
        except KaldiPyError as error:
            raise KaldiPyError(f"either the path is not word-aligned, or {error}") from None

    def write(self, sink: Sink, key: bytes, per_phone: cython.bint) -> bool:
        """Write a line for each arc. Return False if frames are left in the final weight."""
        frame: cython.int = 0
        for index in range(self.arcs.size() - 1):
            arc: Arc = self.arcs[index]
            first, count = self.bounds[index], self.bounds[index + 1] - self.bounds[index]
            sink.append(key, len(key))
            sink.put_char(ord(" "))
            sink.put_int(frame)
            sink.put_char(ord(" "))
            if per_phone and count:
                sink.put_ints(self.lengths.data() + first, count, ord(","))
            else:
                sink.put_int(arc.ids_count)
            sink.put_char(ord(" "))
            sink.put_int(arc.word)
            sink.put_repeated(ord(" "), count > 0)
            sink.put_ints(self.phones.data() + first, count, ord(" "))
            sink.put_char(ord("\n"))
            frame += arc.ids_count
        return self.arcs.back().ids_count == 0
