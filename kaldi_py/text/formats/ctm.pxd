from kaldi_py.native.sink cimport Sink

cdef int put_rounded(Sink sink, double value, int decimals) except -1

cdef struct Field:
    const char* text
    Py_ssize_t size

# A line from its first field on. Fields past the eighth are only counted.
cdef struct Line:
    Field whole
    int count
    Field[8] fields

cdef const char* split_line(const char* cursor, const char* end, Line* line) noexcept nogil
cdef bint read_number(Field field, double* number) noexcept nogil
cdef int compare(Field one, Field other) noexcept nogil
