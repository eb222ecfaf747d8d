cimport cython
from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.lattice.determinize.subsets cimport Member, Subsets

cdef struct Move:
    int word
    int member
    int arc

cdef struct PendingArc:
    double cost
    int source
    int first_move
    int end_move

@cython.final
cdef class Determinizer:
    cdef size_t max_mem
    cdef size_t max_states
    cdef size_t max_arcs
    cdef float delta
    cdef size_t free_ids
    cdef readonly double reached_beam
    cdef double cutoff
    cdef Subsets subsets
    cdef vector[double] forward
    cdef vector[double] backward
    cdef vector[char] has_words
    cdef vector[char] has_epsilons
    cdef vector[Member] best
    cdef vector[int] frontier
    cdef vector[Move] moves
    cdef vector[PendingArc] tasks

    cdef bint run(self, Lattice lattice, double beam, Lattice result) except -1 nogil
    cdef int _prepare(self, Lattice lattice) except -1 nogil
    cdef bint _search_all(self, Lattice lattice, Lattice result) except -1 nogil
    cdef bint _search_best_first(self, Lattice lattice, Lattice result) except -1 nogil
    cdef bint _is_full(self, Lattice result) noexcept nogil
    cdef int _expand(self, Lattice lattice, int source, Lattice result) except -1 nogil
    cdef int _set_final(self, Lattice lattice, int source, Lattice result) except -1 nogil
    cdef bint _follow(self, Lattice lattice, PendingArc task, Lattice result) except -1 nogil
    cdef int _offer(self, Member member) except -1 nogil
    cdef int _draft_closure(self, Lattice lattice) except -1 nogil

cpdef Lattice determinize(Lattice lattice)
