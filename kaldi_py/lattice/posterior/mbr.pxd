cimport cython
from libcpp.vector cimport vector

from kaldi_py.lattice.posterior.confusion cimport ConfusionNetwork
from kaldi_py.lattice.posterior.incoming cimport Incoming
from kaldi_py.lattice.lattice cimport Lattice

cdef struct Band:
    int low
    int high

@cython.final
cdef class MbrDecoder:
    cdef Incoming graph
    cdef ConfusionNetwork network
    cdef vector[int] words
    cdef Py_ssize_t width
    cdef int num_rows
    cdef vector[int] row_of
    cdef vector[double] rows
    cdef vector[Band] bands
    cdef vector[unsigned char] moves

    cdef int load(self, Lattice lattice) except -1 nogil
    cdef int decode(self, bint refine) except -1 nogil
    cdef int _assign_rows(self) except -1 nogil
    cdef int _make_room(self) except -1 nogil
    cdef double* _row(self, int state) noexcept nogil
    cdef double _forward(self) noexcept nogil
    cdef int _backward(self) except -1 nogil
    cdef int _follow_moves(self, int state, int index) except -1 nogil
