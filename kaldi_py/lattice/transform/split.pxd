from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Lattice

cdef int split_arcs(Lattice lattice, vector[char]* cut_before, Lattice pieces) except -1 nogil
