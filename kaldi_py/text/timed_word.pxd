cimport cython

@cython.final
@cython.no_gc
cdef class TimedWord:
    cdef readonly bytes text
    cdef readonly double start
    cdef readonly double duration
    cdef readonly object confidence

cdef TimedWord timed_word(bytes text, double start, double duration, object confidence)
