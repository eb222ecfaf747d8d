from kaldi_py.lang.lexicon cimport AlignLexicon, Pronunciation
from kaldi_py.lattice.align.phones cimport PhoneAligner
from kaldi_py.lattice.align.aligner cimport LatticeAligner, Position, Segmenter

cdef class LexiconAligner(LatticeAligner):
    cdef AlignLexicon lexicon
    cdef PhoneAligner phones
    cdef int partial_word_label
    cdef float max_expand

    cdef int match(self, const Pronunciation* entry, const int* ids, int count) except -2 nogil
    cdef bint cut_word(self, Segmenter segmenter, int number, int word) except -1 nogil
    cdef int cut_unfinished(self, Segmenter segmenter) except -1 nogil
