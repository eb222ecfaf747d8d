cimport cython
from libcpp.vector cimport vector

cdef struct Pronunciation:
    int word
    int new_word
    int num_phones
    const int* phones

@cython.final
cdef class AlignLexicon:
    cdef readonly str name
    cdef vector[int] numbers
    cdef vector[Pronunciation] entries

    cdef const Pronunciation* find(self, int word) noexcept nogil
