# Cython's own declarations of these ask for the GIL, which they do not need.
cdef extern from "pythread.h" nogil:
    int PyThread_tss_create(Py_tss_t* key)
    void* PyThread_tss_get(Py_tss_t* key)
    int PyThread_tss_set(Py_tss_t* key, void* value)

cdef extern from "<exception>" namespace "std" nogil:
    void set_terminate(void (*handler)() noexcept nogil)

cdef int check_stop() except -1 nogil
