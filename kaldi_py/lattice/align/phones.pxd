from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.lattice.align.aligner cimport LatticeAligner, Segmenter

cdef class PhoneAligner(LatticeAligner):
    cdef bint remove_epsilon
    cdef bint phone_labels

    cdef Segmenter segment(self, Lattice lattice)
