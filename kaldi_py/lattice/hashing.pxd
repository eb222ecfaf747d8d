cdef unsigned long long mix(unsigned long long code, unsigned long long value) noexcept nogil
cdef unsigned long long hash_ids(const int* ids, int count) noexcept nogil
cdef long long cost_cell(float graph, float acoustic, float delta) noexcept nogil
