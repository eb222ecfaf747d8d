cdef struct Ngram:
    int history
    int word
    float cost
    float backoff
