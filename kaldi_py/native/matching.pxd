cdef unsigned long long mix(unsigned long long code, unsigned long long value) noexcept nogil
cdef unsigned long long hash_ids(const int* ids, int count) noexcept nogil
cdef long long cost_cell(float graph, float acoustic, float delta) noexcept nogil
cdef int common_length(const int* one, const int* other, int limit) noexcept nogil
cdef bint costs_match(float graph_gap, float acoustic_gap, float delta) noexcept nogil
