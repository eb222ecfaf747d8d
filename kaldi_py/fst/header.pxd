from kaldi_py.native.sink cimport Sink
from kaldi_py.native.source cimport Source

cdef struct FstHeader:
    char fst_type[32]
    char arc_type[32]
    int version
    int flags
    unsigned long long properties
    long long start
    long long num_states
    long long num_arcs

cdef int read_fst_header(Source source, FstHeader* header) except -1 nogil
cdef int write_fst_header(
    Sink sink,
    const char* arc_type,
    unsigned long long properties,
    long long start,
    long long num_states,
) except -1 nogil
