from libcpp.vector cimport vector

from kaldi_py.lang.transitions cimport TransitionModel

cdef int split_phones(
    TransitionModel model, const int* ids, int count, vector[int]* phones, vector[int]* lengths
) except -1
