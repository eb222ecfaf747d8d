# `next` links the votes of one slot, in the order of the systems.
cdef struct Vote:
    double start
    double end
    float confidence
    float weight
    int spelling
    int word
    int next

# The slots that a word may enter, and where its moves are noted.
cdef struct Reach:
    int first
    int end
    size_t moves
