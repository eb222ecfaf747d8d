cimport cython
from libcpp.vector cimport vector

from kaldi_py.text.transcripts cimport Transcripts

cdef struct Pairing:
    int reference
    int hypothesis
    int first_step
    int num_steps
    int substitutions
    int deletions
    int insertions

cdef struct WordPair:
    int reference
    int hypothesis

@cython.final
cdef class Alignment:
    cdef readonly Transcripts reference
    cdef readonly Transcripts hypothesis
    cdef readonly object counts
    cdef vector[Pairing] pairings
    cdef vector[char] steps

    cdef int add_steps(self, vector[char]* steps, Pairing* pairing) except -1 nogil
    cdef bint borrow(self, Alignment like, Pairing* pairing) except -1 nogil
    cdef int word_pairs(self, int index, vector[WordPair]* pairs) except -1 nogil
