cimport cython

@cython.final
cdef class Source:
    cdef char* data
    cdef Py_ssize_t position
    cdef Py_ssize_t end
    cdef Py_ssize_t capacity
    cdef Py_ssize_t read_size
    cdef bint ended
    cdef object stream
    cdef public str name

    cdef bint has(self, Py_ssize_t count) except -1 nogil
    cdef int refill(self, Py_ssize_t count) except -1
    cdef Py_ssize_t line_end(self, Py_ssize_t offset) except -1 nogil
    cdef Py_ssize_t next_key(self) except -1 nogil
    cdef int skip_key(self, Py_ssize_t length) noexcept nogil
    cpdef int peek(self) except -2
    cpdef bytes read(self, Py_ssize_t count)
    cpdef bytes read_line(self)
