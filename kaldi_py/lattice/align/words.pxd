cimport cython
from libcpp.vector cimport vector

from kaldi_py.lattice.align.aligner cimport LatticeAligner, Segmenter

# In the order of word_boundaries.PLACES.
cdef enum:
    NONWORD
    SINGLETON
    BEGIN
    INTERNAL
    END
    UNLISTED

@cython.final
cdef class WordAligner(LatticeAligner):
    cdef vector[char] places
    cdef int silence_label
    cdef int partial_word_label
    cdef float max_expand

    cdef inline int place(self, int transition_id) except -1 nogil
    cdef int word_length(self, Segmenter segmenter, int number) except -1 nogil
    cdef int cut_last(self, Segmenter segmenter, int number, bint whole) except -1 nogil
