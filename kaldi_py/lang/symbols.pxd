from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from kaldi_py.native.sink cimport Sink

cdef struct Spelling:
    int start
    int length

cdef class SymbolTable:
    cdef readonly str name
    cdef readonly int largest_id
    cdef readonly bytes text
    cdef const char* characters
    cdef vector[Spelling] dense
    cdef unordered_map[int, Spelling] sparse
    cdef dict ids_by_symbol

    cdef int add(self, int number, Spelling place) except -1
    cdef Spelling find(self, int number) noexcept nogil
    cdef int write_symbol(self, Sink sink, int number) except -1 nogil
    cdef int write_line(self, Sink sink, const int* numbers, Py_ssize_t count) except -1 nogil
