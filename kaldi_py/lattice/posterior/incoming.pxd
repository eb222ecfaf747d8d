cimport cython
from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Arc, Lattice

cdef struct Link:
    int source
    int target
    int word
    int frames
    float cost
    double share

@cython.final
cdef class Incoming:
    cdef int num_states
    cdef bint consistent_times
    cdef vector[int] first_link
    cdef vector[Link] links
    cdef vector[int] times
    cdef vector[int] order
    cdef vector[int] place

    cdef int build(self, Lattice lattice) except -1 nogil
    cdef int best_words(self, vector[int]* words) except -1 nogil
    cdef int _list_states(self, Lattice lattice) except -1 nogil
    cdef int _count_links(self, Lattice lattice) except -1 nogil
    cdef int _fill_links(self, Lattice lattice) except -1 nogil
    cdef int _weigh_links(self) except -1 nogil
    cdef int _time_states(self, int checked_states) except -1 nogil
