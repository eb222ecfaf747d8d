cimport cython

from kaldi_py.metrics.edit_distance cimport Aligner

@cython.final
cdef class UnitScorer:
    cdef Aligner aligner
    cdef int num_units
