from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Lattice

cdef int merge_frames(Lattice frames, vector[double]* wide_costs, Lattice merged) except -1 nogil
cpdef Lattice to_compact(Lattice lattice)
cpdef Lattice to_frames(Lattice lattice)
