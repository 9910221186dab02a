"""The inner loops of recommending items.

Most functions take lists as three arrays, in which list i is members[starts[i]:stops[i]].
Consecutive lists may have the same start, as the growing histories of one user do. Such lists must
come in order of increasing length. `keep_best` and `fading_means` then reuse their work on the
previous list, so that all histories of one user take linear time.
"""

import numpy as np

from libc.math cimport log1pf
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset

from w2vcli._native.ids cimport LINE_END_ID
from w2vcli._native.query.heap cimport is_worse, replace_worst

cdef enum:
    STRIP = 64
    OLDEST = 50  # Co-occurrence uses only this many of a history's latest items.
    OLDEST_OWN = 4096  # The count of a user's own items uses only this many of the latest items.
    WAYS = 3  # This is the number of ways of counting a pair; see recommend/counting.py.


def keep_best(const float[:, ::1] scores, uint32_t first, const int64_t[::1] starts,
              const int64_t[::1] stops, const uint32_t[::1] barred, const uint8_t[::1] allowed,
              float[:, ::1] best_scores, uint32_t[:, ::1] best, const float[::1] enough=None):
    """Adds a slab, which is a range of columns of a score matrix, to each row's top-k heap.

    Args:
        scores: The slab, which holds the columns from `first` on.
        first: The number of the slab's first column in the whole score matrix.
        starts, stops, barred: For each row, a list of the columns that must not be selected.
        allowed: For each column of the whole matrix, whether any row may select the column.
        best_scores, best: Each row's heap of scores and their columns, updated in place.
        enough: A threshold for each row. The scan of a row stops early once the row's heap is full
            of scores above the threshold.
    """
    cdef Py_ssize_t row, strip, start, stop, at, width = scores.shape[1]
    cdef const float *values
    cdef float *heap
    cdef float bar
    cdef int beaten
    # For each column, this holds the id of the latest list that bars the column, so the array never
    # needs clearing. A list's start serves as its id.
    cdef int64_t[::1] barred_by = np.full(width + 1, -1)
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
                # This test vectorises, and rarely finds a better score.
                for at in range(start, stop):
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
    """Sets means[i] to the exponentially weighted mean of the rows of `source` in list i.

    Each row weighs `decay` times as much as the row after it. `means` must start as zeros.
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
    """Counts the words that occur near each of several words, in each of the WAYS of counting.

    Args:
        starts, places: Lists of positions in `text`. List i is places[starts[i]:starts[i + 1]], and
            holds the occurrences of one word.
        text: Word ids, with a line end before and after every sentence.
        is_held_out: Marks the held-out positions of `text`.
        weights: A row for each offset in the window, and a column for each way of counting. Row d
            is for a word at the offset d - len(weights) // 2.
        words: The number of distinct word ids.
        most: How many co-occurring words to keep for each list. The words with the largest total
            weight are kept.

    Returns:
        Three arrays: how many words each list keeps, the kept words of all lists end to end, and
        the counts. The counts have the shape (kept words, 2, WAYS). On axis 1, index 1 has the
        pairs in which either position is held out, and index 0 has the other pairs.

    Raises:
        ValueError: `weights` does not have WAYS columns.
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
    """Adds co-occurrence scores to `scores`, which has a row for each history.

    Each item of a history adds a value to the score of each of its neighbours. The history's items
    are weighted as in `fading_means`, and their weights sum to 1. The neighbours of item j are
    neighbors[firsts[j]:firsts[j + 1]], and `values` has their values at the same positions.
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
    """Adds gain * log(1 + count / unit) to the score of each item that is in a history.

    In the item's count, each event weighs `decay` times as much as the event after it.
    """
    cdef float[::1] counts = np.zeros(scores.shape[1], np.float32)
    cdef Py_ssize_t i, at, oldest
    cdef float weight
    with nogil:
        for i in range(scores.shape[0]):
            oldest, weight = max(starts[i], stops[i] - OLDEST_OWN), 1
            for at in range(stops[i] - 1, oldest - 1, -1):
                counts[members[at]] += weight
                weight = max(weight * decay, <float>1e-20)  # Denormal floats are slow.
            for at in range(oldest, stops[i]):
                if counts[members[at]]:
                    scores[i, members[at]] += gain * log1pf(counts[members[at]] / unit)
                    counts[members[at]] = 0


def mix(const float[:, ::1] first, const float[:, ::1] second, float share, const float[::1] biases,
        float[:, ::1] out):
    """Sets `out` to (1 - share) * first + share * second + biases, with a bias for each column."""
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
