# A node or a link. Scores are natural logs; -1 and NaN mark what its line did not give.
cdef struct Item:
    bint defined
    int source
    int target
    int word
    double time
    double acoustic
    double language
    double pronunciation
