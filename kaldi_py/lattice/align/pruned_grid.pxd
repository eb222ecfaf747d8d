cimport cython
from libcpp.vector cimport vector

from kaldi_py.lattice.align.aligner cimport Segmenter
from kaldi_py.lattice.align.words cimport WordAligner
from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.lattice.transform.prune cimport Pruner

# The last pruning that kept an arc, and the costs that it gave the arc.
cdef struct Survivor:
    int pruning
    float graph
    float acoustic

@cython.final
cdef class PrunedGrid:
    cdef WordAligner aligner
    cdef vector[float] scales
    cdef vector[float] penalties
    cdef float beam
    cdef Pruner pruner
    cdef Lattice numbered
    cdef Lattice pruned
    cdef vector[Survivor] survivors
    cdef int prunings
    cdef Segmenter whole
    cdef bint is_ready
    cdef vector[int] states
    cdef vector[int] unvisited

    cdef object start(self, Lattice lattice)
    cdef bint align_into(self, int cell, Lattice aligned) except -1
    cdef int _prune(self, int cell) except -1 nogil
    cdef int _keep_survivors(self, Lattice lattice) except -1 nogil
    cdef bint _retrace(self, Lattice aligned) except -1 nogil
