from kaldi_py.lattice.lattice cimport Lattice

cpdef int scale(
    Lattice lattice,
    double lm_scale,
    double acoustic_scale,
    double acoustic_to_lm=*,
    double lm_to_acoustic=*,
) noexcept nogil
cpdef int add_penalty(Lattice lattice, float penalty) noexcept nogil
cpdef float inverse_scale(float inv_acoustic_scale) noexcept nogil
cdef bint is_cheaper(
    float graph, float acoustic, float other_graph, float other_acoustic
) noexcept nogil
cpdef int add_to_finals(Lattice lattice, float cost) noexcept nogil
cpdef int remove_ids(Lattice lattice) noexcept nogil
