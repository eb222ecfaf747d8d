cimport cython
from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Arc, Lattice

@cython.final
cdef class Pruner:
    cdef float acoustic_scale
    cdef float penalty
    cdef double cutoff
    cdef vector[double] arc_costs
    cdef vector[double] forward
    cdef vector[double] backward
    cdef vector[int] new_state

    cdef int prune_into(
        self, Lattice lattice, float acoustic_scale, float penalty, float beam, Lattice pruned
    ) except -1 nogil
    cdef int _weigh(self, Arc* arc) noexcept nogil
    cdef double _cost(self, Arc arc) noexcept nogil
    cdef double _sweep_forward(self, Lattice lattice) except? -1 nogil
    cdef bint _keeps_final(self, Lattice lattice, int state) noexcept nogil
    cdef bint _sweep_backward(self, Lattice lattice) except -1 nogil
    cdef int _copy_survivors(self, Lattice lattice, Lattice pruned) except -1 nogil

cpdef Lattice prune(Lattice lattice, float beam)
