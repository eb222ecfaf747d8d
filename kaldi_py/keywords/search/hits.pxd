# Occurrences that start in one frame and have come as far as one partial match. `last` is the
# link of their likeliest, which extends the entry `earlier`. `next` is of the same partial match.
cdef struct OpenMatch:
    int start
    int next
    int earlier
    int last
    double cost
    double best_cost

# The occurrences of a keyword between two frames, or a hit that sums several such. Its `context`
# is a place in the words, where the counts before, in and after the match precede the words.
cdef struct Occurrence:
    int keyword
    int start
    int end
    int context
    int earlier
    int last
    double cost
    double best_cost
