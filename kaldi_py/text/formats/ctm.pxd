from kaldi_py.native.sink cimport Sink

cdef int put_rounded(Sink sink, double value, int decimals) except -1
