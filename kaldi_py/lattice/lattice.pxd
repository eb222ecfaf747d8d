cimport cython
from libcpp.vector cimport vector

cdef struct Arc:
    int word
    int target
    float graph
    float acoustic
    int ids_start
    int ids_count

@cython.final
cdef class Lattice:
    cdef readonly int start
    cdef readonly int num_states
    cdef readonly bint compact
    cdef public bint marked_sorted
    cdef vector[int] first_arc
    cdef vector[Arc] arcs
    cdef vector[Arc] finals
    cdef vector[int] ids
    cdef vector[int] sources

    cdef int clear(self) noexcept nogil
    cdef int assign(self, Lattice other) except -1 nogil
    cdef int swap(self, Lattice other) noexcept nogil
    cdef int add_state(self) except -1 nogil
    cdef int add_arc(self, int source, Arc arc) except -1 nogil
    cdef Arc* new_arc(self, int source) except NULL nogil
    cdef int add_ids(self, const int* ids, Py_ssize_t count) except -1 nogil
    cdef int finish(self) except -1 nogil
    cdef bint is_final(self, int state) noexcept nogil
    cpdef bint is_sorted(self) noexcept nogil
    cpdef int check_costs(self) except -1 nogil
    cpdef Lattice copy(self)

cdef Arc make_arc(int word, int target, float graph, float acoustic) noexcept nogil
cdef Arc not_final() noexcept nogil
