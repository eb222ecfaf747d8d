from libcpp.utility cimport pair

cdef struct CostPair:
    double first
    double second

# The state of each lattice that the same words lead to; -1 in one that lacks those words.
cdef struct StatePair:
    int states[2]
    int first_arc
    int end_arc
    # Over the endings that both have: what the gap can still grow by, and their least costs.
    double least
    double most
    CostPair rest

# A word that leaves a pair of states: each lattice's arc or -1, and what they add to the gap.
cdef struct ArcPair:
    int target
    int arcs[2]
    double growth

# Word sequences that lead to one pair of states with one gap, and the costs of the first found.
cdef struct Prefix:
    int states
    int first_target
    double gap
    CostPair costs

# Minus an arc's distance from the best path, then the arc's prefix and its ArcPair.
ctypedef pair[double, pair[int, int]] PendingArc
