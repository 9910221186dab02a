# A min-heap of the best scores so far and their columns, with the worst score at index 0. Of two
# equal scores, the score with the higher column is worse.
from libc.stdint cimport uint32_t


cdef inline bint is_worse(float score, uint32_t column, float other,
                          uint32_t other_column) noexcept nogil:
    return score < other or (score == other and column > other_column)


# Replaces the root of a heap of `count` entries, and sifts the new entry down.
cdef inline void replace_worst(float *scores, uint32_t *columns, Py_ssize_t count, float score,
                               uint32_t column) noexcept nogil:
    cdef Py_ssize_t at = 0, child = 1
    while child < count:
        child += child + 1 < count and is_worse(scores[child + 1], columns[child + 1],
                                                scores[child], columns[child])
        if not is_worse(scores[child], columns[child], score, column):
            break
        scores[at], columns[at] = scores[child], columns[child]
        at, child = child, 2 * child + 1
    scores[at], columns[at] = score, column
