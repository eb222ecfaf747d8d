from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Lattice

cdef int state_times(Lattice lattice, vector[int]* times, bint strict=*) except -1 nogil
cpdef int num_frames(Lattice lattice) except -1 nogil
