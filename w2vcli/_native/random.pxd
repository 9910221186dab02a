# The SplitMix64 random number generator. Its state is a counter, so any number is a good seed once
# it has been passed through `mix`.
from libc.stdint cimport uint32_t, uint64_t


cdef inline uint64_t mix(uint64_t value) noexcept nogil:
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9ULL
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebULL
    return value ^ (value >> 31)


cdef inline uint64_t next_random(uint64_t *state) noexcept nogil:
    state[0] += 0x9e3779b97f4a7c15ULL
    return mix(state[0])


cdef inline uint32_t below(uint64_t random, uint64_t limit) noexcept nogil:
    """Maps the high 32 bits of `random` to a number from 0 to limit - 1."""
    return <uint32_t>((random >> 32) * limit >> 32)
