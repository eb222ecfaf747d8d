# The first value, the number of values, and the distance between them in bytes.
cdef struct Array:
    const char* first
    long long count
    int stride
