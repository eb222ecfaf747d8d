cimport cython
from libcpp.queue cimport priority_queue
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Arc, Lattice
from kaldi_py.lattice.search.paths cimport Paths
from kaldi_py.native.hash_tables cimport IntMap

cdef struct Cost:
    double graph
    double acoustic

cdef struct Suffix:
    Cost cost
    int state
    int arc
    int rest
    int words

ctypedef pair[double, double] Priority
ctypedef pair[Priority, int] Candidate

@cython.final
cdef class _Search:
    cdef Lattice lattice
    cdef int count
    cdef bint distinct
    cdef bint float32
    cdef vector[Cost] forward
    cdef vector[int] best_in
    cdef vector[int] first_in
    cdef vector[int] next_in
    cdef vector[int] source
    cdef vector[int] visits
    cdef vector[Suffix] suffixes
    cdef priority_queue[Candidate] queue
    cdef IntMap word_sequences
    cdef IntMap seen

    cdef double _sum(self, double one, double other) noexcept nogil
    cdef Cost _plus(self, Cost one, Cost other) noexcept nogil
    cdef double _total(self, Cost cost) noexcept nogil
    cdef bint _cheaper(self, Cost one, Cost other) noexcept nogil
    cdef int sweep(self) except -1 nogil
    cdef int trace_best(self, Paths paths) except -1 nogil
    cdef int search(self, Paths paths) except -1 nogil
    cdef int _offer(self, int state, int index, int rest) except -1 nogil
    cdef bint _is_new(self, int position) except -1 nogil

cpdef Paths best_paths(Lattice lattice, int count, bint distinct=*, bint float32=*)
