cimport cython
from libcpp.vector cimport vector

cdef struct Slot:
    unsigned long long fingerprint
    int number

cdef unsigned long long fingerprint(const char* text, Py_ssize_t length, Py_ssize_t readable) noexcept nogil

@cython.final
cdef class Vocabulary:
    cdef readonly int size
    cdef vector[char] characters
    cdef vector[Py_ssize_t] starts
    cdef vector[Slot] slots

    cdef int intern(self, const char* text, Py_ssize_t length) except -1 nogil
    cdef int intern_within(self, const char* text, Py_ssize_t length, Py_ssize_t readable) except -1 nogil
    cdef int reserve(self, size_t count) except -1 nogil
    cdef int rehash(self, size_t size) except -1 nogil
    cdef const char* text(self, int number) noexcept nogil
    cdef Py_ssize_t length(self, int number) noexcept nogil
    cdef bint is_spelled(self, int number, const char* text, Py_ssize_t length) noexcept nogil
    cpdef bytes spelling(self, int number)
