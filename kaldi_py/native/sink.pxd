cimport cython

@cython.final
cdef class Sink:
    cdef char* data
    cdef readonly Py_ssize_t size
    cdef Py_ssize_t capacity

    cdef int reserve(self, Py_ssize_t count) except -1 nogil
    cdef int append(self, const char* text, Py_ssize_t count) except -1 nogil
    cdef int put_char(self, char byte) except -1 nogil
    cdef int put_repeated(self, char byte, Py_ssize_t count) except -1 nogil
    cdef int put_text(self, const char* text) except -1 nogil
    cdef int put_int(self, long long value) except -1 nogil
    cdef int put_ints(self, const int* values, Py_ssize_t count, char separator) except -1 nogil
    cdef int put_float(self, float value, int digits) except -1 nogil
    cdef int put_fixed(self, float value, int decimals) except -1 nogil
    cdef int put_fields(self, const void* values, Py_ssize_t count) except -1 nogil
    cpdef write(self, bytes text)
    cpdef write_text(self, str text)
