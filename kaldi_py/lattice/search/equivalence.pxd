# The cheapest way into a state that has read so many words and ids.
cdef struct MatchedPrefix:
    int words
    int ids
    double cost
    int next  # The same state's next prefix, or -1.
