cdef struct Share:
    int id
    float weight
