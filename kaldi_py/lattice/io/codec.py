"""Lattices as table values, in whichever format and form they come."""

from __future__ import annotations

import cython
from cython.cimports.kaldi_py.lang.symbols import SymbolTable
from cython.cimports.kaldi_py.lattice.forms import merge_frames, to_compact, to_frames
from cython.cimports.kaldi_py.lattice.io.binary_format import read_binary, write_binary
from cython.cimports.kaldi_py.lattice.io.text_format import read_text, write_text
from cython.cimports.kaldi_py.lattice.lattice import Lattice
from cython.cimports.kaldi_py.native.numbers import is_space
from cython.cimports.kaldi_py.native.sink import Sink
from cython.cimports.kaldi_py.native.source import Source
from cython.cimports.libcpp.vector import vector

from kaldi_py.errors import KaldiPyError


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def read_into(
    source: Source, lattice: Lattice, spare: Lattice, keep_ids: cython.bint
) -> cython.int:
    """Read a lattice: in compact form given a `spare` to work in, and as stored given None."""
    if not source.has(1):
        with cython.gil:
            raise KaldiPyError("the archive ends before the lattice")
    first: cython.uchar = source.data[source.position]
    wide_costs = vector[cython.double]()
    if first == 0xD6:
        read_binary(source, lattice, keep_ids, cython.address(wide_costs))
    elif is_space(first):
        read_text(source, lattice, keep_ids)
    else:
        with cython.gil:
            raise KaldiPyError("what follows the key is not a lattice")
    if spare is not None and not lattice.compact:
        merge_frames(lattice, cython.address(wide_costs), spare)
        lattice.swap(spare)
    return 0


@cython.cfunc
def _read(source: Source, spare: Lattice | None, keep_ids: cython.bint) -> Lattice:
    lattice: Lattice = Lattice.__new__(Lattice)
    with cython.nogil:
        read_into(source, lattice, spare, keep_ids)
    return lattice


def read_lattice(source: Source) -> Lattice:
    """Read a lattice in compact form."""
    return _read(source, Lattice.__new__(Lattice), True)


def read_lattice_without_ids(source: Source) -> Lattice:
    """Read a lattice in compact form, for work that needs no alignments or times."""
    return _read(source, Lattice.__new__(Lattice), False)


def read_lattice_as_stored(source: Source) -> Lattice:
    return _read(source, None, True)


def read_frame_lattice(source: Source) -> Lattice:
    """Read a lattice in the form with an arc per frame."""
    return to_frames(_read(source, None, True))


def write_lattice_as_is(
    sink: Sink, lattice: Lattice, binary: cython.bint, words: SymbolTable | None = None
) -> None:
    with cython.nogil:
        if binary:
            write_binary(sink, lattice)
        else:
            write_text(sink, lattice, words)


def write_lattice(
    sink: Sink, lattice: Lattice, binary: bool, words: SymbolTable | None = None
) -> None:
    """Write a lattice in compact form."""
    write_lattice_as_is(sink, to_compact(lattice), binary, words)


def write_frame_lattice(
    sink: Sink, lattice: Lattice, binary: bool, words: SymbolTable | None = None
) -> None:
    """Write a lattice in the form with an arc per frame."""
    write_lattice_as_is(sink, to_frames(lattice), binary, words)
