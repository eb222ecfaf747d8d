from libcpp.vector cimport vector

from kaldi_py.lattice.search.best_path cimport PathSearch
from kaldi_py.lattice.lattice cimport Lattice

cdef class CellDecoder:
    cdef readonly int num_cells
    cdef bint needs_ids
    cdef vector[int] words

    cdef int start(self, Lattice lattice) except -1 nogil
    cdef bint decode(self, Lattice lattice, int cell) except -1 nogil

cdef class BestPathDecoder(CellDecoder):
    cdef PathSearch search
