from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.native.source cimport Source

cdef int read_into(Source source, Lattice lattice, Lattice spare, bint keep_ids) except -1 nogil
