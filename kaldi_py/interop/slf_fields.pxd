cimport cython

@cython.final
cdef class Fields:
    cdef bytes text
    cdef const char* cursor
    cdef const char* end
    cdef readonly int line
    cdef const char* name_start
    cdef const char* value_start
    cdef char letter

    cdef bint next_line(self) noexcept
    cdef bint next_field(self) except -1
    cdef void skip_value(self) noexcept
    cdef bytes name(self)
    cdef bytes spelling(self)
    cdef int index(self, int count) except -1
    cdef double number(self) except? -1
    cdef object refusal(self, str cause)
