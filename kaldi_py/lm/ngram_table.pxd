cimport cython

cdef extern from *:
    int lowest_bit "__builtin_ctzll"(unsigned long long bits) noexcept nogil

# Weights are natural logarithms. A table of the highest order does not store `backoff`.
cdef struct Ngram:
    int history
    int word
    float log_prob
    float backoff

@cython.final
cdef class NgramTable:
    cdef object memory
    cdef char* cells
    cdef readonly bint is_highest
    cdef Py_ssize_t stride
    cdef Py_ssize_t expected
    cdef readonly Py_ssize_t capacity
    cdef readonly Py_ssize_t count
    cdef int fetched

    cdef Ngram* at(self, Py_ssize_t slot) noexcept nogil
    cdef Py_ssize_t home(self, int history, int word) noexcept nogil
    cdef Py_ssize_t probe(self, int history, int word) noexcept nogil
    cdef int find(self, int history, int word) noexcept nogil
    cdef void fetch(self, Ngram* ngrams, int count) noexcept nogil
    cdef void descend(self, Ngram* ngrams, int count) noexcept nogil
    cdef int resize(self, Py_ssize_t capacity) except -1
    cdef int make_room(self, int count) except -1
    cdef Ngram* add(self, Ngram* ngram) noexcept nogil
