cimport cython
from libcpp.vector cimport vector

@cython.final
cdef class Aligner:
    cdef bint gaps_first
    cdef vector[char] steps
    cdef const int* reference
    cdef const int* hypothesis
    cdef int rows
    cdef int columns
    cdef int lowest_diagonal
    cdef int highest_diagonal
    cdef vector[unsigned short] slot_of_word
    cdef vector[unsigned long long] matches
    cdef vector[unsigned long long] moves
    cdef vector[unsigned char] carries
    cdef vector[unsigned char] saved_carries

    cdef int align(self, const int* reference, int rows, const int* hypothesis, int columns) except -1 nogil
    cdef int align_within(self, int slack) except -1 nogil
    cdef int first_column(self, int strip) noexcept nogil
    cdef int last_column(self, int strip) noexcept nogil
    cdef int sweep(self, int strip, int last, bint keep_moves) except -1 nogil
