# The return type of a hot loop that returns nothing. On x86-64 Linux setup.py has the compiler
# build such a function for AVX2 as well, and the loader picks the one that the processor can run.
cdef extern from *:
    ctypedef void wide_loop "KALDI_PY_WIDE_LOOP"
