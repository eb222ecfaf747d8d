cimport cython
from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Arc, Lattice
from kaldi_py.native.hash_tables cimport HashIndex

cdef struct IdLink:
    int previous
    int ids_start
    int ids_count

cdef struct Member:
    int state
    float graph
    float acoustic
    int link
    int length

@cython.final
cdef class Subsets:
    cdef const int* ids
    cdef float delta
    cdef vector[Member] members
    cdef vector[int] first_member
    cdef vector[IdLink] links
    cdef int kept_links
    cdef HashIndex index
    cdef vector[int] spelled
    cdef int shared
    cdef vector[int] scratch

    cdef int clear(self, const int* ids, float delta) except -1 nogil
    cdef size_t size_in_bytes(self) noexcept nogil
    cdef int advance(self, Member* member, Arc* arc) except -1 nogil
    cdef int spell(self, Member* member, vector[int]* ids) except -1 nogil
    cdef bint beats(self, Member* one, Member* other) except -1 nogil
    cdef int factor_draft(self, Lattice lattice, Arc* arc) except -1 nogil
    cdef int add_draft(self) except -1 nogil
    cdef unsigned long long _hash_draft(self) noexcept nogil
    cdef bint _draft_equals(self, int subset) except -1 nogil
    cdef int _keep_draft_links(self) except -1 nogil
