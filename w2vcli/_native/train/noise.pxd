# Draws noise words by the alias method: first a cell, then the cell's own run of words or its
# alias, and then a word of that run. Words of equal count form one run, which keeps the table small
# enough for the cache.
from libc.stdint cimport uint32_t, uint64_t

from w2vcli._native.random cimport below, next_random


cdef struct Cell:
    uint32_t own_share  # out of 2^32
    uint32_t runs[2][2]  # the first word and the length of its own run, and of its alias


cdef inline void draw_noise(const Cell *cells, size_t cell_count, uint64_t *state,
                            uint32_t *words, size_t count) noexcept nogil:
    cdef uint64_t bits, random = state[0]
    cdef const Cell *cell
    cdef const uint32_t *run
    cdef size_t i
    for i in range(count):
        bits = next_random(&random)
        cell = cells + below(bits, cell_count)
        run = cell.runs[<uint32_t>bits >= cell.own_share]  # a branch would mispredict
        words[i] = run[0] + below(next_random(&random), run[1])
    state[0] = random
