cimport cython
from libcpp.vector cimport vector

cdef struct IntMapCell:
    long long key
    int value
    bint used

@cython.final
cdef class IntMap:
    cdef readonly int count
    cdef vector[IntMapCell] cells

    cdef IntMapCell* cell(self, long long key) noexcept nogil
    cdef int get(self, long long key, int missing) noexcept nogil
    cdef int* at(self, long long key, int missing) except NULL nogil
    cdef int clear(self) noexcept nogil

cdef struct HashEntry:
    unsigned int code
    int older

@cython.final
cdef class HashIndex:
    cdef vector[int] buckets
    cdef vector[HashEntry] entries

    cdef int matching(self, int number, unsigned int code) noexcept nogil
    cdef int first(self, unsigned long long code) noexcept nogil
    cdef int following(self, int number) noexcept nogil
    cdef int add(self, unsigned long long code) except -1 nogil
    cdef int reserve(self, size_t count) except -1 nogil
    cdef int link(self, int number) noexcept nogil
    cdef int clear(self) noexcept nogil
