cimport cython
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Arc, Lattice
from kaldi_py.metrics.edit_distance cimport Aligner

@cython.final
cdef class UnitScorer:
    cdef unordered_map[int, vector[int]] spellings
    cdef Aligner aligner

    cdef int _add_chain(self, Lattice lattice, int source, Arc arc) except -1
