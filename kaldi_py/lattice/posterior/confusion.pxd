cimport cython
from libcpp.vector cimport vector

# Probability that an arc gives to a word in a slot.
cdef struct Credit:
    int slot
    int word
    int begin
    int end
    double mass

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
    cdef vector[Credit] credits
    cdef Py_ssize_t num_credits
    cdef bint has_spilled
    cdef vector[double] leads
    cdef Py_ssize_t num_arcs
    cdef vector[SlotWord] entries
    cdef vector[SlotWord] unranked
    cdef vector[int] first_entry
    cdef vector[int] buckets
    cdef vector[int] best

    cdef int start_round(self, vector[int]* words, Py_ssize_t num_arcs) except -1 nogil
    cdef int make_room(self, Py_ssize_t count) except -1 nogil
    cdef int _clear_entries(self) except -1 nogil
    cdef int _add_up_all(self) except -1 nogil
    cdef int _add_up(self, Credit credit) except -1 nogil
    cdef int _add_up_contested(self) except -1 nogil
    cdef bint choose(self) except -1 nogil
    cdef int chosen_words(self, vector[int]* words) except -1 nogil
    cdef ConfusionNetwork take(self)
    cdef int rank(self) except -1 nogil
    cdef TimedWord _timed_word(self, int slot) noexcept
