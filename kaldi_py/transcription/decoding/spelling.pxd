cimport cython
from libcpp.vector cimport vector

from kaldi_py.lang.lexicon cimport AlignLexicon
from kaldi_py.lang.transitions cimport TransitionModel
from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.native.hash_tables cimport IntMap

# So many words and phones are used up, the last step having come from `previous`.
cdef struct Prefix:
    int words
    int phones
    int previous

@cython.final
cdef class PathSpeller:
    cdef TransitionModel model
    cdef AlignLexicon lexicon
    cdef readonly vector[int] words
    cdef readonly vector[int] phones
    cdef readonly int spelled
    cdef vector[int] ids
    cdef vector[int] first_frames
    cdef vector[Prefix] prefixes
    cdef IntMap reached
    cdef bint is_plain
    cdef vector[int] bounds

    cdef int _read(self, Lattice lattice, vector[int]* path, int final_state) except -1 nogil
    cdef int _extend(self, int number, int word) except -1 nogil
    cdef bint spell(self, Lattice lattice, vector[int]* path, int final_state) except -1 nogil
