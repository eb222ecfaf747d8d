from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.lattice.align.aligner cimport Aligner, Walk

cdef class PhoneAligner(Aligner):
    cdef bint remove_epsilon
    cdef bint phone_labels

    cdef Walk walk(self, Lattice lattice)
