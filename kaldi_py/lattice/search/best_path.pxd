from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Arc, Lattice

cdef class PathSearch:
    cdef int num_cells
    cdef vector[float] lm_scales
    cdef vector[float] scales
    cdef vector[float] penalties
    cdef vector[float] zeros
    cdef vector[double] costs
    cdef vector[int] first_in
    cdef vector[int] next_in
    cdef vector[int] source
    cdef vector[int] final_states
    cdef vector[int] path

    cdef int sweep(self, Lattice lattice) except -1 nogil
    cdef int trace(self, Lattice lattice, int cell) except -2 nogil

cdef int extract_path(
    Lattice lattice, vector[int]* path, int final_state, Lattice linear
) except -1 nogil
cpdef Lattice best_path(Lattice lattice)
