cimport cython
from libcpp.vector cimport vector

cdef struct FstArc:
    int input
    int output
    float cost
    int target

@cython.final
cdef class Fst:
    cdef readonly int start
    cdef vector[Py_ssize_t] first_arc
    cdef vector[FstArc] arcs
    cdef vector[float] finals

    cdef Py_ssize_t seek(self, int state, int label) noexcept nogil
    cdef Py_ssize_t find(self, int state, int label) noexcept nogil
    cdef int sort_state(self, int state) noexcept nogil
