from kaldi_py.native.sink cimport Sink

cdef int write_ctm_line(
    Sink sink, bytes key, float start, float duration, int label, int decimals, object spell
) except -1
