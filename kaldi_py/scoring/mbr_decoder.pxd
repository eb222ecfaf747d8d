from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.lattice.posterior.mbr cimport MbrDecoder
from kaldi_py.lattice.transform.prune cimport Pruner
from kaldi_py.scoring.decoders cimport CellDecoder

cdef class MbrCellDecoder(CellDecoder):
    cdef float beam
    cdef vector[float] scales
    cdef vector[float] penalties
    cdef Pruner pruner
    cdef Lattice pruned
    cdef MbrDecoder mbr
