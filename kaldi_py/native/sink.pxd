cimport cython

@cython.final
cdef class Sink:
    cdef char* data
    cdef readonly Py_ssize_t size
    cdef Py_ssize_t capacity

    cdef int reserve(self, Py_ssize_t count) except -1 nogil
    cdef int append(self, const char* text, Py_ssize_t count) except -1 nogil
    cpdef write(self, bytes text)
    cpdef write_text(self, str text)
