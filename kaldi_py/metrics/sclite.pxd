cimport cython

# A word follows the node `previous`. A join follows both that and `other`.
cdef struct Node:
    int word
    int previous
    int other
    float gap_cost
    bint is_fragment
    const char* text
    int length

@cython.final
cdef class Unit:
    cdef readonly bytes text
    cdef readonly bytes core
    cdef readonly tuple tags
    cdef readonly bint is_optional
    cdef Node node

@cython.final
cdef class Steps:
    cdef readonly bytes letters
    cdef readonly list reference
    cdef readonly list hypothesis
    cdef readonly list sources
