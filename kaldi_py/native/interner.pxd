cimport cython
from libcpp.vector cimport vector

# A copy of the key's first cell settles most look-ups without a second cache miss.
cdef struct InternedKey:
    long long first
    int size
    int number

@cython.final
cdef class Interner:
    cdef int count
    cdef vector[long long] cells
    cdef vector[Py_ssize_t] starts
    cdef vector[InternedKey] slots

    cdef InternedKey* slot(self, const long long* key, Py_ssize_t size) noexcept nogil
    cdef int find(self, const long long* key, Py_ssize_t size) noexcept nogil
    cdef int add(self, const long long* key, Py_ssize_t size) except -1 nogil

cdef long long pack(int high, int low) noexcept nogil
