cimport cython
from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.lattice.posterior.confusion cimport ConfusionNetwork
from kaldi_py.lattice.posterior.incoming cimport Incoming

cdef struct Row:
    int buffer
    int word_arcs
    # The state's window of steps.
    int first
    int end
    # The columns that the backward pass has given probability.
    int low
    int high
    # Where the moves of a word that fills no slot correctly are; -1 until they are needed.
    Py_ssize_t stray_moves

@cython.final
cdef class MbrDecoder:
    cdef Incoming graph
    cdef ConfusionNetwork network
    cdef vector[int] words
    cdef int num_steps
    cdef int beam
    # By a word's low bits, the first step that may have it.
    cdef int first_step[512]
    cdef vector[Row] rows
    cdef vector[vector[double]] buffers
    cdef vector[int] free_buffers
    cdef vector[double] arc_row
    cdef vector[unsigned char] moves
    cdef Py_ssize_t num_moves
    cdef vector[Py_ssize_t] first_move

    cdef int load(self, Lattice lattice) except -1 nogil
    cdef int decode(self, bint refine) except -1 nogil
    cdef int _assign_buffers(self) except -1 nogil
    cdef double* _cells(self, int state) noexcept nogil
    cdef int _make_room(self, int state, int steps) except -1 nogil
    cdef int _reserve_moves(self, Py_ssize_t count) except -1 nogil
    cdef int _forward(self) except -1 nogil
    cdef int _fill_row(self, int state) except -1 nogil
    cdef double* _align(self, int index, double* aligned) noexcept nogil
    cdef int _narrow(self, int state) noexcept nogil
    cdef bint _backward(self) except -1 nogil
    cdef int _follow_moves(self, int state, int index) noexcept nogil
