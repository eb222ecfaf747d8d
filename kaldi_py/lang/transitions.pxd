cimport cython
from libcpp.vector cimport vector

cdef struct Transition:
    int phone
    int state  # Equal for the transitions out of one state with its pdfs.
    int pdf
    bint is_loop
    bint ends_phone
    bint in_first_state
    bint may_be_last

@cython.final
cdef class TransitionModel:
    cdef readonly str name
    cdef readonly int num_ids
    cdef readonly bint is_chain
    cdef vector[Transition] transitions

    cdef int check_ids(self, const int* ids, int count) except -1 nogil
    cdef int phone_length(self, const int* ids, int count, bint reorder) except -1 nogil
    cdef int add_ended_phones(self, const int* ids, int count, vector[int]* phones) except -1 nogil
