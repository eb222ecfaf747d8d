cimport cython
from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Arc, Lattice

@cython.final
cdef class Paths:
    cdef readonly Lattice lattice
    cdef vector[int] arcs
    cdef vector[size_t] bounds
    cdef vector[int] final_states

    cdef int end_path(self, int final_state) except -1 nogil
    cdef int _select(self, int rank, vector[int]* path) except -1
