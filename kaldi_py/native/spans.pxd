from libcpp.vector cimport vector

cdef struct Span:
    int start
    int count

cdef int extend(vector[int]* pool, Span* head, Span tail) except -1 nogil
