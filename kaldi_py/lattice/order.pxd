from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Lattice

cdef struct EnteringArc:
    int source
    int index

# State s is entered by arcs[first[s]:first[s + 1]], in the order of their indices.
cdef struct IncomingArcs:
    vector[int] first
    vector[EnteringArc] arcs

cdef int list_incoming(Lattice lattice, IncomingArcs* incoming) except -1 nogil
cdef bint depth_first(Lattice lattice, vector[int]* entered, vector[int]* finished) except -1 nogil
cdef int renumber(Lattice lattice, vector[int]* order) except -1 nogil
cpdef bint top_sort(Lattice lattice) except -1 nogil
cpdef int require_sorted(Lattice lattice, bint trust_mark=*) except -1 nogil
cpdef int connect(Lattice lattice) except -1 nogil
