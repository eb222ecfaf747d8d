# A hit or a reference occurrence. `partner` is the one of the other kind that it is paired with.
cdef struct Term:
    int keyword
    int utterance
    int start
    int end
    float score
    int partner
