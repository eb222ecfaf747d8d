cimport cython
from libcpp.mutex cimport mutex
from libcpp.vector cimport vector

from kaldi_py.lang.symbols cimport SymbolTable
from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.scoring.decoders cimport CellDecoder
from kaldi_py.native.sink cimport Sink
from kaldi_py.native.source cimport Source

cdef struct Line:
    int start
    int length

cdef struct Entry:
    int file
    int position
    Line key

@cython.final
cdef class LatticeFeed:
    cdef readonly Source source
    cdef readonly int file
    cdef readonly bint exhausted
    cdef int position
    cdef mutex turn

    cdef int take(self, Sink key, Lattice lattice, Lattice spare, bint ids) except -2 nogil

@cython.final
cdef class Hypotheses:
    cdef CellDecoder decoder
    cdef SymbolTable symbols
    cdef Lattice lattice
    cdef Lattice spare
    cdef Sink key
    cdef Sink text
    cdef vector[int] previous_words
    cdef vector[Entry] entries
    cdef vector[vector[Line]] lines

    cdef int decode(self, Lattice lattice, int file, int position) except -1 nogil
