# The atomic operations of gcc and clang on 64-bit integers. `order` is the memory order.
from libc.stdint cimport int64_t

cdef extern from * nogil:
    const int RELAXED "__ATOMIC_RELAXED"
    int64_t atomic_add "__atomic_fetch_add"(int64_t *number, int64_t amount, int order)
    int64_t atomic_or "__atomic_fetch_or"(int64_t *number, int64_t bits, int order)
    int64_t atomic_load "__atomic_load_n"(int64_t *number, int order)
    void atomic_store "__atomic_store_n"(int64_t *number, int64_t value, int order)
