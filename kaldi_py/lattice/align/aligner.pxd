cimport cython
from libcpp.vector cimport vector

from kaldi_py.lang.transitions cimport TransitionModel
from kaldi_py.lattice.lattice cimport Arc, Lattice
from kaldi_py.native.hash_tables cimport HashIndex
from kaldi_py.native.spans cimport Span

# Labels that end as 0, for arcs that must outlast the removal of epsilons.
cdef enum:
    SILENCE = -2
    PARTIAL_WORD = -3

cdef struct Position:
    int state
    Span ids
    Span words
    int changes
    int checked  # Leading frames that an aligner need not look at again. No part of its identity.

# The kinds of flaw, in the order of aligner._FLAWS.
cdef enum:
    ENDS_IN_PHONE
    ENDS_IN_WORD
    NO_WHOLE_LAST_WORD
    WORDS_WITHOUT_FRAMES
    MISPLACED_PHONE
    NOT_IN_LEXICON
    TOO_LARGE

@cython.final
cdef class Segmenter:
    cdef Lattice lattice
    cdef Lattice result
    cdef int end_state
    cdef bint keep_words
    cdef int flaws
    cdef vector[Position] positions
    cdef vector[int] words
    cdef HashIndex index
    cdef vector[int] unvisited
    cdef vector[int] stuck

    cdef int report(self, int flaw) noexcept nogil
    cdef const int* ids_of(self, Position position) noexcept nogil
    cdef int first_word(self, Position position) noexcept nogil
    cdef int reserve(self) except -1 nogil
    cdef bint same(self, int one, int other) noexcept nogil
    cdef int number_last(self) except -1 nogil
    cdef int cut(self, int source, int label, int num_ids, int num_words, int changes) except -1 nogil
    cdef int follow(self, int source, Arc arc, bint track_changes) except -1 nogil
    cdef int advance(self, int source, bint track_changes) except -1 nogil

cdef enum:
    NEW_WORD = 1
    NEW_PHONE = 2
    NEW_FRONT = 4

cdef class LatticeAligner:
    cdef TransitionModel model
    cdef bint reorder

    cdef int visit(self, Segmenter segmenter, int number) except -1 nogil
    cdef bint explore(self, Segmenter segmenter, double max_expand) except -1 nogil

cpdef int check_model(TransitionModel model, Lattice lattice) except -1 nogil
cpdef Lattice tidy(Lattice lattice)
