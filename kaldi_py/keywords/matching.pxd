cimport cython
from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.native.hash_tables cimport IntMap

cdef struct TrieNode:
    int first_phrase
    bint has_children

# An arc that begins, continues or completes an occurrence. `before` and `after` number partial
# matches; `before` is -1 where it begins, and `after` is -1 where it completes `phrase`.
cdef struct MatchLink:
    int state
    int arc
    int before
    int after
    int phrase

# A state of the lattice at a node of the trie. `next` is another of the same state, or -1.
cdef struct PartialMatch:
    int node
    int next
    bint completes

@cython.final
cdef class PhraseTrie:
    cdef IntMap edges
    cdef vector[TrieNode] nodes
    cdef vector[int] next_phrase
    cdef dict unit_numbers
    cdef dict spellings
    cdef object encoding

    cdef tuple numbers_of(self, bytes word)

@cython.final
cdef class LatticeMatches:
    cdef PhraseTrie trie
    cdef Lattice lattice
    cdef IntMap word_starts
    cdef vector[int] units
    cdef IntMap partial_numbers
    cdef vector[int] first_partial
    cdef vector[PartialMatch] partials
    cdef vector[MatchLink] links

    cdef int arrive(self, MatchLink link, int node) except -1 nogil
    cdef int read_word(self, MatchLink link, int node, int place) except -1 nogil
    cdef int link_arcs(self) except -1 nogil
    cdef int drop_dead_ends(self) except -1 nogil
