cimport cython
from libcpp.vector cimport vector

cdef struct Row:
    int word
    int previous
    int other

@cython.final
cdef class _Table:
    cdef vector[Row] rows
    cdef vector[int] hypothesis
    cdef vector[float] costs

    cdef int add(self, int word, int previous, int other) except -1
    cdef float cost(self, int row, int column) noexcept
    cdef char best_step(self, int index, int column, float* cost) noexcept
