cdef struct Reached:
    double summed
    double best
    int arc
    long long previous
