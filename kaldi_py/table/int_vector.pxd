from libcpp.vector cimport vector

cdef class IntVector:
    cdef vector[int] values
