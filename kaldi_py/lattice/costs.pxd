from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Arc, Lattice

cdef double arc_cost(Arc arc) noexcept nogil
cdef double add_costs(double one, double other) noexcept nogil
cdef int forward_costs(Lattice lattice, vector[double]* costs, bint log_sum) except -1 nogil
cdef int backward_costs(Lattice lattice, vector[double]* costs, bint log_sum) except -1 nogil
cpdef double total_cost(Lattice lattice, bint log_sum) except? -1 nogil
