cimport cython
from libcpp.unordered_set cimport unordered_set
from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Arc, Lattice

# A row's entries `first` to `end` lie from `place` on, each less `base`.
cdef struct Window:
    int first
    int end
    int base
    Py_ssize_t place

@cython.final
cdef class Oracle:
    cdef readonly int insertions
    cdef readonly int deletions
    cdef readonly int substitutions
    cdef vector[int] path_words
    cdef vector[int] reference_words

@cython.final
cdef class _EditTable:
    cdef Lattice lattice
    cdef vector[int] reference
    cdef unordered_set[int] wildcards
    cdef int width
    cdef int beam
    cdef vector[int] words
    cdef vector[int] source
    cdef vector[int] first_in
    cdef vector[int] next_in
    cdef vector[int] finished
    cdef vector[Window] windows
    cdef vector[short] distances

    cdef int _visit(self, int state, vector[long long]* pending) except -1 nogil
    cdef int explore(self) except -1 nogil
    cdef short* _row(self, int state) noexcept nogil
    cdef int _distance(self, int state, int done) noexcept nogil
    cdef int fill(self) except -1 nogil
    cdef Window _reach(self, int state) noexcept nogil
    cdef int _open_row(self, int state, Window window) except -1 nogil
    cdef short _fill_row(self, int state) noexcept nogil
    cdef int _narrow(self, int state, int least) except -1 nogil
    cdef int best_final(self) noexcept nogil
    cdef int _last_step(self, int index, int done, int distance) noexcept nogil
    cdef bint trace(self, int state, Oracle oracle) except -1 nogil
