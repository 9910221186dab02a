# Draws noise words by the alias method.
#
# Consecutive words with the same count form a *run*. The alias table has one cell for each run, and
# not for each word, which keeps the table small enough for the CPU cache. A draw picks a cell, then
# either the cell's own run or the cell's alias run, and then a word of that run.
from libc.stdint cimport uint32_t, uint64_t

from w2vcli._native.random cimport below, next_random


cdef struct Cell:
    uint32_t own_share  # This is the chance of the cell's own run, out of 2^32.
    # These are the cell's own run and its alias run, each as its first word and its length.
    uint32_t runs[2][2]


cdef inline void draw_noise(const Cell *cells, size_t cell_count, uint64_t *state,
                            uint32_t *words, size_t count) noexcept nogil:
    """Fills `words` with `count` noise words, and advances the random generator's `state`."""
    cdef uint64_t bits, random = state[0]
    cdef const Cell *cell
    cdef const uint32_t *run
    cdef size_t i
    for i in range(count):
        bits = next_random(&random)
        cell = cells + below(bits, cell_count)
        # Indexing avoids a branch, which would often be mispredicted.
        run = cell.runs[<uint32_t>bits >= cell.own_share]
        words[i] = run[0] + below(next_random(&random), run[1])
    state[0] = random
