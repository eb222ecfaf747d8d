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

# The bits of a transition's summary. Its phone lies above them.
cdef enum:
    IS_LOOP = 1
    ENDS_PHONE = 2
    IN_FIRST_STATE = 4
    MAY_BE_LAST = 8
    PHONE_UNIT = 16

@cython.final
cdef class TransitionModel:
    cdef readonly str name
    cdef readonly int num_ids
    cdef readonly bint is_chain
    cdef vector[Transition] transitions
    cdef vector[unsigned int] summaries

    cdef int check_ids(self, const int* ids, int count) except -1 nogil
    cdef int phone_length(self, const int* ids, int count, bint reorder) except -1 nogil
    cdef int add_ended_phones(self, const int* ids, int count, vector[int]* phones) except -1 nogil
