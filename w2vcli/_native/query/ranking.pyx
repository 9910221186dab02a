"""The inner loops of predicting items.

List i is members[starts[i]:stops[i]]. A list that starts where the one before it does is at least
as long, and work on it goes on from there. So the histories of one user take linear time.
"""

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy

cdef enum:
    STRIP = 64
    OLDEST = 50  # counting looks no further back in a history


cdef inline bint is_worse(float score, uint32_t column, float other,
                          uint32_t other_column) noexcept nogil:
    return score < other or (score == other and column > other_column)


cdef void replace_worst(float *scores, uint32_t *columns, Py_ssize_t count, float score,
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


def keep_best(const float[:, ::1] scores, uint32_t first, const int64_t[::1] starts,
              const int64_t[::1] stops, const uint32_t[::1] barred, const uint8_t[::1] allowed,
              float[:, ::1] best_scores, uint32_t[:, ::1] best):
    """Adds the scores of the columns from `first` on to each row's top-k heap.

    Each row has a list of columns that it may not take.
    """
    cdef Py_ssize_t row, strip, start, stop, at, width = scores.shape[1]
    cdef const float *values
    cdef float *heap
    cdef float bar
    cdef int beaten
    cdef int64_t[::1] barred_by = np.full(width + 1, -1)  # the start of the last list that had it
    cdef int64_t marked = 0
    with nogil:
        for row in range(scores.shape[0]):
            if not row or starts[row] != starts[row - 1]:
                marked = starts[row]
            for at in range(marked, stops[row]):
                barred_by[min(<uint32_t>(barred[at] - first), width)] = starts[row]
            marked = stops[row]
            values, heap = &scores[row, 0], &best_scores[row, 0]
            for strip in range((width + STRIP - 1) // STRIP):
                start, stop = strip * STRIP, min((strip + 1) * STRIP, width)
                bar, beaten = heap[0], 0
                for at in range(start, stop):  # this test vectorises, and nearly always fails
                    beaten |= -(values[at] > bar)
                if not beaten:
                    continue
                for at in range(start, stop):
                    if (values[at] > heap[0] and allowed[first + at]
                            and barred_by[at] != starts[row]):
                        replace_worst(heap, &best[row, 0], best.shape[1], values[at], first + at)


def fading_means(const int64_t[::1] starts, const int64_t[::1] stops, const uint32_t[::1] members,
                 const float[:, :] source, double decay, double[:, ::1] means):
    """Sets `means`, which start as zeros, to the weighted mean of each list's rows.

    A row weighs `decay` times as much as the one after it.
    """
    cdef Py_ssize_t i, at, column, start
    cdef const float *row
    cdef double *mean
    cdef double total = 0
    with nogil:
        for i in range(means.shape[0]):
            start, mean = starts[i], &means[i, 0]
            if i and start == starts[i - 1]:
                start = stops[i - 1]
                memcpy(mean, &means[i - 1, 0], means.shape[1] * sizeof(double))
            else:
                total = 0
            for at in range(start, stops[i]):
                total, row = decay * total + 1, &source[members[at], 0]
                for column in range(means.shape[1]):
                    mean[column] += (row[column] - mean[column]) * (1 / total)


def count_near(const int64_t[::1] starts, const uint32_t[::1] places, const uint32_t[::1] text,
               uint32_t line_end, const float[::1] before, const float[::1] after, Py_ssize_t words,
               float[:, ::1] shares, uint32_t[:, ::1] neighbors):
    """Counts the words around each list's positions in the text, weighted by their distance.

    It keeps the largest counts in no order, as shares of all. `shares` must start as zeros, and the
    text must start and end with a line end.
    """
    cdef float[::1] counts = np.zeros(words, np.float32)
    cdef uint32_t[::1] met = np.empty(words + 1, np.uint32)
    cdef Py_ssize_t i, at, side, step, found
    cdef uint32_t word
    cdef double total
    with nogil:
        for i in range(shares.shape[0]):
            found = 0
            for at in range(starts[i], starts[i + 1]):
                for side in range(2):
                    for step in range(after.shape[0] if side else before.shape[0]):
                        word = text[places[at] + (1 + step if side else -1 - step)]
                        if word == line_end:
                            break
                        met[found] = word
                        found += not counts[word]
                        counts[word] += after[step] if side else before[step]
            total = 0
            for at in range(found):
                word = met[at]
                if is_worse(shares[i, 0], neighbors[i, 0], counts[word], word):
                    replace_worst(&shares[i, 0], &neighbors[i, 0], shares.shape[1], counts[word],
                                  word)
                total += counts[word]
                counts[word] = 0
            for at in range(shares.shape[1] if found else 0):
                shares[i, at] /= total


def add_neighbors(const int64_t[::1] starts, const int64_t[::1] stops, const uint32_t[::1] members,
                  float decay, const uint32_t[:, ::1] neighbors, const float[:, ::1] shares,
                  float[:, ::1] scores):
    """Adds up the neighbours' shares for each history, weighted as in `fading_means`."""
    cdef Py_ssize_t i, at, k
    cdef float weight
    with nogil:
        for i in range(scores.shape[0]):
            weight = 1
            for at in range(stops[i] - 1, max(starts[i], stops[i] - OLDEST) - 1, -1):
                for k in range(neighbors.shape[1]):
                    scores[i, neighbors[members[at], k]] += weight * shares[members[at], k]
                weight *= decay
