cimport cython
from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Arc, Lattice
from kaldi_py.metrics.edit_distance cimport Aligner
from kaldi_py.native.hash_tables cimport IntMap

@cython.final
cdef class UnitScorer:
    cdef IntMap place_of_word
    cdef vector[vector[int]] spellings
    cdef Aligner aligner
    cdef int num_units

    cdef int _add_chain(self, Lattice lattice, int source, Arc arc) except -1
