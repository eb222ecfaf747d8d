from kaldi_py.lang.symbols cimport SymbolTable
from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.native.sink cimport Sink
from kaldi_py.native.source cimport Source

cdef int read_text(Source source, Lattice lattice, bint keep_ids) except -1 nogil
cdef int write_text(Sink sink, Lattice lattice, SymbolTable words) except -1 nogil
