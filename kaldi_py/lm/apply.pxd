from kaldi_py.lm.ngram cimport Step

cdef struct Memo:
    long long key
    Step step
