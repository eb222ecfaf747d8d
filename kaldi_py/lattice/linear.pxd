from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Arc, Lattice

cdef int extend_path(Lattice linear, Arc arc, const int* ids) except -1 nogil
cdef int path_arcs(Lattice lattice, vector[Arc]* arcs) except -1
