cdef bint is_space(unsigned char byte) noexcept nogil
cdef const char* skip_blanks(const char* cursor) noexcept nogil
cdef int print_double(
    char* out, int room, const char* layout, int precision, double value
) noexcept nogil
cdef const char* parse_int(const char* text, int* value) noexcept nogil
cdef const char* parse_ints(const char* text, char separator, int* values, int* count) noexcept nogil
cdef const char* parse_double(const char* text, double* value) noexcept nogil
cpdef float to_float32(double value) noexcept nogil
