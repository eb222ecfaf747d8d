cimport cython
from libcpp.vector cimport vector

cdef enum:
    UNKNOWN = -1
    NUM_FEATURES = 4

# Times are in milliseconds, and shares in ten-thousandths.
cdef struct PackedWord:
    long long start
    long long end
    int spelling
    int confidence
    float posterior
    int competitors_end

cdef struct PackedCompetitor:
    int spelling
    int share

cdef struct CtmLine:
    const PackedWord* word
    const char* text
    Py_ssize_t length

@cython.final
@cython.no_gc
cdef class TranscribedUtterance:
    cdef readonly str key
    cdef readonly str recording
    cdef readonly double seconds
    cdef readonly str untimed
    cdef readonly bint has_path
    cdef readonly list spellings
    cdef vector[PackedWord] packed
    cdef vector[PackedCompetitor] competitors

    cdef int first_competitor(self, Py_ssize_t index) noexcept
    cdef str _spelled(self, int number)
    cdef int features(self, Py_ssize_t index, double* row) noexcept

cdef int ten_thousandths(double share) noexcept nogil
cdef long long milliseconds(double seconds) noexcept nogil
