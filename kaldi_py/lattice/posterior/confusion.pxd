cimport cython
from libcpp.vector cimport vector

cdef struct SlotWord:
    int slot
    int word
    int next_in_bucket
    float posterior
    double mass
    double begin_mass
    double end_mass

cdef struct TimedWord:
    int word
    int slot
    float begin
    float end
    float confidence

@cython.final
cdef class ConfusionNetwork:
    cdef readonly float risk
    cdef readonly bint has_path
    cdef bint consistent_times
    cdef vector[int] chosen
    cdef vector[SlotWord] entries
    cdef vector[int] first_entry
    cdef vector[int] buckets
    cdef vector[int] best

    cdef int start_round(self, vector[int]* words, Py_ssize_t num_arcs) except -1 nogil
    cdef int credit(self, int slot, int word, double mass, int begin, int end) except -1 nogil
    cdef int end_round(self) noexcept nogil
    cdef bint choose(self) except -1 nogil
    cdef int chosen_words(self, vector[int]* words) except -1 nogil
    cdef int rank(self) except -1 nogil
    cdef TimedWord _timed_word(self, int slot) noexcept
