from libcpp.vector cimport vector

cdef class Posterior:
    cdef vector[int] ends
    cdef vector[int] ids
    cdef vector[float] weights
