cimport cython
from libcpp.vector cimport vector

from kaldi_py.native.interner cimport Interner

cdef struct Step:
    int context
    double cost

cdef struct Memo:
    long long key
    Step step

cdef struct Route:
    int state
    double cost

cdef long long route_cell(int state, float cost) noexcept nogil
cdef Route cell_route(long long cell) noexcept nogil
cdef int memo_place(vector[Memo]* memos, long long key) except -1 nogil

@cython.final
cdef class Walk:
    cdef Interner contexts
    cdef vector[long long] key
    cdef vector[Route] routes
    cdef vector[Route] pending
    cdef vector[Memo] inner_memos

cdef class NgramModel:
    cdef public str name
    cdef public int unknown

    cdef int begin(self, Walk walk, Step* step) except -1 nogil
    cdef int advance(self, Walk walk, int word, Step* step) except -1 nogil
    cdef int end(self, Walk walk, Step* step) except -1 nogil
    cdef int forget(self, Walk walk, Step* step) except -1 nogil
    cdef bint knows(self, int word) noexcept nogil
