# A state of each lattice that the same words lead to; `rival` is -1 if it lacks those words.
cdef struct Meeting:
    int own
    int rival
    int first_step
    # What the gap can still grow by, over the endings that both have.
    double least
    double most

# For one of our arcs out of a meeting: the next meeting, and what the arc adds to the gap.
cdef struct Step:
    int meeting
    double growth
