cimport cython

from kaldi_py.native.source cimport Source

@cython.final
cdef class FieldReader:
    cdef Source source
    cdef readonly bint binary

    cdef bytes next_word(self)
    cdef int binary_number(self) except? -1
    cpdef int integer(self) except? -1
    cpdef int skip_numbers(self, int count) except -1
