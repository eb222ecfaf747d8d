cdef bint is_space(unsigned char byte) noexcept nogil
cdef const char* skip_blanks(const char* cursor) noexcept nogil
cdef char* format_int(char* out, long long value) noexcept nogil
cdef char* format_ints(char* out, const int* values, Py_ssize_t count, char separator) noexcept nogil
cdef char* format_float(char* out, float value, int digits) noexcept nogil
cdef const char* parse_int(const char* text, int* value) noexcept nogil
cdef const char* parse_ints(const char* text, char separator, int* values, int* count) noexcept nogil
cdef const char* parse_double(const char* text, double* value) noexcept nogil
cpdef float to_float32(double value) noexcept nogil
