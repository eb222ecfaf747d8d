from libcpp.vector cimport vector

from kaldi_py.lattice.lattice cimport Lattice
from kaldi_py.native.sink cimport Sink
from kaldi_py.native.source cimport Source

cdef struct WeightLayout:
    bint compact
    int cost_size
    int weight_size

cdef struct Extent:
    Py_ssize_t size
    int states
    int arcs
    Py_ssize_t ids

cdef int read_binary(
    Source source, Lattice lattice, bint keep_ids, vector[double]* wide_costs
) except -1 nogil
cdef int write_binary(Sink sink, Lattice lattice) except -1 nogil
