"""The inner loops of predicting items.

List i is members[starts[i]:stops[i]]. A list that starts where the one before it does is at least
as long, and work on it goes on from there. So the histories of one user take linear time.
"""

import numpy as np

from libc.math cimport log1pf
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from w2vcli._native.ids cimport LINE_END_ID
from w2vcli._native.query.heap cimport is_worse, replace_worst

cdef enum:
    STRIP = 64
    OLDEST = 50  # co-occurrence looks no further back in a history
    OLDEST_OWN = 4096  # and the count of a user's own items no further than this
    WAYS = 3  # the ways of counting a pair


def keep_best(const float[:, ::1] scores, uint32_t first, const int64_t[::1] starts,
              const int64_t[::1] stops, const uint32_t[::1] barred, const uint8_t[::1] allowed,
              float[:, ::1] best_scores, uint32_t[:, ::1] best, const float[::1] enough=None):
    """Adds the scores of the columns from `first` on to each row's top-k heap.

    Each row has a list of columns that it may not take. A row stops early once its heap is full of
    scores above the row's entry in `enough`.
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
                if enough is not None and heap[0] > enough[row]:
                    break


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
               const uint8_t[::1] is_held_out, const float[:, ::1] weights, Py_ssize_t words,
               Py_ssize_t most):
    """Counts the words around each list's positions in the text, which lies between line ends.

    Row d of `weights` says what a word adds in each way, from d - len(weights) // 2 places away.
    Returns how many words each list keeps, up to `most`; those words; and their counts, by whether
    the pair has a held-out position, and by way. The words with the largest sums are kept.
    """
    if weights.shape[1] != WAYS:
        raise ValueError("the weights need a column for each way")
    cdef Py_ssize_t lists = starts.shape[0] - 1, reach = weights.shape[0] // 2
    cdef Py_ssize_t room = min(lists * most, 2 * reach * (starts[lists] - starts[0]))
    lengths_array, kept_array = np.zeros(lists, np.int64), np.empty(room, np.uint32)
    counts_array = np.empty((room, 2, WAYS), np.float32)
    cdef int64_t[::1] lengths = lengths_array
    cdef uint32_t[::1] kept = kept_array, met = np.empty(words + 1, np.uint32)
    cdef float[:, :, ::1] kept_counts = counts_array
    cdef float[:, ::1] counts = np.zeros((words, 8), np.float32)  # The last column is the sum.
    cdef float[::1] sums = np.sum(weights, axis=1), heap = np.empty(most, np.float32)
    cdef Py_ssize_t i, at, way, side, step, found, count, place, offset, done = 0
    cdef uint32_t word
    cdef float *part
    with nogil:
        for i in range(lists):
            found = 0
            for at in range(starts[i], starts[i + 1]):
                place = places[at]
                for side in range(-1, 2, 2):
                    for step in range(1, reach + 1):
                        offset = side * step
                        word = text[place + offset]
                        if word == LINE_END_ID:
                            break
                        met[found] = word
                        found += not counts[word, 7]
                        counts[word, 7] += sums[reach + offset]
                        part = &counts[word, 0]
                        part += WAYS * (is_held_out[place] | is_held_out[place + offset])
                        for way in range(WAYS):
                            part[way] += weights[reach + offset, way]
            lengths[i] = count = min(found, most)
            for at in range(count):
                heap[at], kept[done + at] = 0, met[at]
            for at in range(found if found > most else 0):
                if is_worse(heap[0], kept[done], counts[met[at], 7], met[at]):
                    replace_worst(&heap[0], &kept[done], count, counts[met[at], 7], met[at])
            for at in range(done, done + count):
                memcpy(&kept_counts[at, 0, 0], &counts[kept[at], 0], 2 * WAYS * sizeof(float))
            for at in range(found):
                memset(&counts[met[at], 0], 0, 8 * sizeof(float))
            done += count
    return lengths_array, kept_array[:done], counts_array[:done]


def add_neighbors(const int64_t[::1] starts, const int64_t[::1] stops, const uint32_t[::1] members,
                  float decay, const int64_t[::1] firsts, const uint32_t[::1] neighbors,
                  const float[::1] values, float[:, ::1] scores):
    """Adds the mean of the values of each history's neighbours, weighted as in `fading_means`.

    Item i has the neighbours and the values from firsts[i] to firsts[i + 1].
    """
    cdef Py_ssize_t i, at, k, oldest
    cdef float weight, total
    cdef float *row
    with nogil:
        for i in range(scores.shape[0]):
            row, oldest, total = &scores[i, 0], max(starts[i], stops[i] - OLDEST), 0
            for at in range(oldest, stops[i]):
                total = decay * total + 1
            weight = 1 / max(total, 1)
            for at in range(stops[i] - 1, oldest - 1, -1):
                for k in range(firsts[members[at]], firsts[members[at] + 1]):
                    row[neighbors[k]] += weight * values[k]
                weight *= decay


def add_own_items(const int64_t[::1] starts, const int64_t[::1] stops, const uint32_t[::1] members,
                  float decay, float unit, float gain, float[:, ::1] scores):
    """Adds gain * log(1 + count / unit) for each item of a history, whose events fade by `decay`."""
    cdef float[::1] counts = np.zeros(scores.shape[1], np.float32)
    cdef Py_ssize_t i, at, oldest
    cdef float weight
    with nogil:
        for i in range(scores.shape[0]):
            oldest, weight = max(starts[i], stops[i] - OLDEST_OWN), 1
            for at in range(stops[i] - 1, oldest - 1, -1):
                counts[members[at]] += weight
                weight = max(weight * decay, <float>1e-20)  # A denormal would be slow.
            for at in range(oldest, stops[i]):
                if counts[members[at]]:
                    scores[i, members[at]] += gain * log1pf(counts[members[at]] / unit)
                    counts[members[at]] = 0


def mix(const float[:, ::1] first, const float[:, ::1] second, float share, const float[::1] biases,
        float[:, ::1] out):
    """Sets `out` to the weighted mean of two matrices plus each column's bias, in one pass."""
    cdef Py_ssize_t row, at
    cdef const float *a
    cdef const float *b
    cdef const float *bias = &biases[0]
    cdef float *mixed
    cdef float rest = 1 - share
    with nogil:
        for row in range(out.shape[0]):
            a, b, mixed = &first[row, 0], &second[row, 0], &out[row, 0]
            for at in range(out.shape[1]):
                mixed[at] = rest * a[at] + share * b[at] + bias[at]
