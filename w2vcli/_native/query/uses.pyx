"""The inner loops of `contrast`: a word's contexts, and how they differ between slices.

w2vcli/analysis/contrast/ defines the terms slice and use.
"""

import numpy as np

cimport cython
from libc.math cimport NAN, sqrt
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from w2vcli._native.cap cimport __builtin_prefetch, squared_length
from w2vcli._native.ids cimport LINE_END_ID, UNKNOWN_ID
from w2vcli._native.train.kernel cimport Kernel, w2v_kernel, w2v_list
from w2vcli._native.random cimport below, mix, next_random

from w2vcli._native.train.kernel import chosen

cdef enum:
    WINDOW = 5
    AHEAD = 4  # The text around an occurrence is prefetched this many occurrences ahead.

# This is the tolerance for comparing two values of the test statistic, `SliceTest.difference`.
# Adding the same floats in another order may change the statistic by this much.
cdef double ROUNDING = 1e-5


def sum_uses(const uint32_t[::1] text, const uint32_t[::1] rows, const float[:, ::1] table,
             const int64_t[::1] starts, const uint32_t[::1] places):
    """Returns the sum of a word's uses in each document.

    A use is the sum of the vectors of the words within WINDOW positions, scaled to length 1.

    Args:
        text: Word ids, which must start and end with a line end.
        rows: For each word id, the word's row in `table`, or UNKNOWN.
        table: The vector that each word adds to a use.
        starts, places: For each document, a list of the word's positions in `text`. List i is
            places[starts[i]:starts[i + 1]].

    Returns:
        The sum for each list, and how many uses each sum has. A position without a known word in
        its window has no use.
    """
    cdef Py_ssize_t i, at, column, size = table.shape[1]
    cdef float[:, ::1] sums = np.zeros((starts.shape[0] - 1, size), np.float32)
    cdef int64_t[::1] counts = np.zeros(starts.shape[0] - 1, np.int64)
    cdef float[::1] use = np.empty(size, np.float32)
    cdef const w2v_kernel *kernel = (<Kernel>chosen()).functions
    cdef uint32_t[2 * WINDOW] context
    cdef uint32_t *end
    cdef w2v_list listed
    cdef float length
    with nogil:
        for i in range(sums.shape[0]):
            for at in range(starts[i], starts[i + 1]):
                __builtin_prefetch(&text[places[min(at + AHEAD, places.shape[0] - 1)]])
                end = list_side(context, &text[places[at]], -1, &rows[0])
                end = list_side(end, &text[places[at]], 1, &rows[0])
                listed = w2v_list(<const char *>&table[0, 0], table.strides[0], size, &context[0],
                                  end, end)
                memset(&use[0], 0, size * sizeof(float))
                kernel.add_rows(&use[0], &listed)
                length = sqrt(squared_length(&use[0], size))
                if length > 0:
                    counts[i] += 1
                    for column in range(size):
                        sums[i, column] += use[column] * (1 / length)
    return np.asarray(sums), np.asarray(counts)


cdef inline uint32_t *list_side(uint32_t *end, const uint32_t *word, int direction,
                                const uint32_t *rows) noexcept nogil:
    """Appends the rows of the context words on one side of `word`, and returns the list's end."""
    for _ in range(WINDOW):
        word += direction
        if word[0] == LINE_END_ID:
            break
        end[0] = rows[word[0]]
        end += end[0] != UNKNOWN_ID
    return end


cdef struct Totals:
    double weight
    # These are the sums of the documents' squared weights and squared row lengths. They are the
    # diagonal terms of (Σ weights)² and |Σ rows|², which `difference` subtracts to avoid a bias.
    double own_weights, own_products


@cython.final
cdef class SliceTest:
    """The permutation test and the bootstrap for one word's difference between the slices.

    Attributes:
        observed: The difference between the real slices.
        length: The squared length of a slice's mean use, averaged over the slices.
    """

    cdef const w2v_kernel *kernel
    cdef const float[:, ::1] rows
    cdef const double[::1] weights, squares
    cdef const int64_t[::1] starts
    cdef uint32_t[::1] drawn  # This lists the documents of the current shuffle or sample, by slice.
    cdef uint32_t[::1] times  # Each document occurs this often in `drawn`.
    cdef float[::1] own, everyone, all_rows, rest
    cdef Totals all_totals
    cdef double last_length
    cdef readonly double observed
    cdef readonly double length

    def __init__(self, rows, weights, starts):
        """Computes the observed difference.

        Args:
            rows: Each document's mean use multiplied by its weight, sorted by slice.
            weights: Each document's weight.
            starts: The first row of each slice, followed by the number of rows. The largest slice
                should come last, because a shuffle gets the last slice's sums by subtraction.
        """
        self.kernel = (<Kernel>chosen()).functions
        self.rows = rows
        self.weights = weights
        self.starts = starts
        self.squares = np.einsum("ij,ij->i", rows, rows).astype(np.float64)
        self.own, self.everyone, self.all_rows, self.rest = np.empty((4, rows.shape[1]), np.float32)
        self.reset()
        self.all_totals = self.add_up(0, rows.shape[0])
        self.all_rows[:] = self.own
        self.observed = self.difference(is_resampled=False)
        self.length = self.last_length

    def shuffle(self, uint64_t seed, int64_t most, int64_t enough):
        """Shuffles the documents among the slices, up to `most` times.

        The shuffling stops early once `enough` shuffles have a difference at least as large as the
        observed difference.

        Returns:
            How many shuffles had such a difference, and how many shuffles were done.
        """
        cdef int64_t done = 0, as_large = 0, at, other
        cdef int64_t last_start = self.starts[self.starts.shape[0] - 2], count = self.rows.shape[0]
        cdef uint64_t random = mix(seed)
        self.reset()
        with nogil:
            while done < most and as_large < enough:
                for at in range(last_start):  # The last slice gets the rest.
                    other = at + below(next_random(&random), count - at)
                    self.drawn[at], self.drawn[other] = self.drawn[other], self.drawn[at]
                as_large += self.difference(is_resampled=False) >= self.observed - ROUNDING
                done += 1
        return as_large, done

    def resample(self, uint64_t seed, int64_t count):
        """Returns the differences of `count` bootstrap samples, drawn within each slice.

        A difference is NaN if a slice's sample consists of a single repeated document.
        """
        cdef double[::1] differences = np.empty(count)
        cdef int64_t sample, part, at, first
        cdef uint64_t random = mix(~seed)
        with nogil:
            for sample in range(count):
                memset(&self.times[0], 0, self.times.shape[0] * sizeof(uint32_t))
                for part in range(self.starts.shape[0] - 1):
                    first = self.starts[part]
                    for at in range(first, self.starts[part + 1]):
                        self.drawn[at] = first + below(next_random(&random),
                                                       self.starts[part + 1] - first)
                        self.times[self.drawn[at]] += 1
                differences[sample] = self.difference(is_resampled=True)
        return np.asarray(differences)

    cdef reset(self):
        self.drawn = np.arange(self.rows.shape[0], dtype=np.uint32)
        self.times = np.ones(self.rows.shape[0], np.uint32)

    cdef double difference(self, bint is_resampled) noexcept nogil:
        """Returns the difference between the slices, for the documents in `drawn`.

        For two slices, the difference is the squared distance between their mean uses, divided by
        the sum of the means' squared lengths. With more slices, the numerator and the denominator
        are each averaged over all pairs of slices.

        The distance leaves out each document's dot product with itself, because those products
        would make small slices look far apart.
        """
        cdef Py_ssize_t part, column, size = self.rows.shape[1], slices = self.starts.shape[0] - 1
        cdef double length, lengths = 0, unbiased = 0
        cdef Totals totals, left = self.all_totals
        memset(&self.everyone[0], 0, size * sizeof(float))
        memcpy(&self.rest[0], &self.all_rows[0], size * sizeof(float))
        for part in range(slices):
            if is_resampled or part < slices - 1:
                totals = self.add_up(self.starts[part], self.starts[part + 1])
                left.weight -= totals.weight
                left.own_weights -= totals.own_weights
                left.own_products -= totals.own_products
            else:
                totals = left
                memcpy(&self.own[0], &self.rest[0], size * sizeof(float))
            if totals.weight ** 2 < 1.001 * totals.own_weights:  # All draws were of one document.
                return NAN
            length = squared_length(&self.own[0], size)
            unbiased += (length - totals.own_products) / (totals.weight ** 2 - totals.own_weights)
            lengths += length / totals.weight ** 2
            for column in range(size):
                self.everyone[column] += self.own[column] * <float>(1 / totals.weight)
                self.rest[column] -= self.own[column]
        cdef double across = (squared_length(&self.everyone[0], size) - lengths) / (slices - 1)
        self.last_length = lengths / slices
        return (unbiased - across) / lengths if lengths > 0 else 0

    cdef Totals add_up(self, int64_t start, int64_t stop) noexcept nogil:
        """Returns the totals of drawn[start:stop], and puts the sum of their rows in `own`."""
        cdef const uint32_t *drawn = &self.drawn[0]
        cdef Totals totals = Totals(0, 0, 0)
        cdef uint32_t document
        for document in drawn[start:stop]:
            totals.weight += self.weights[document]
            totals.own_weights += self.times[document] * self.weights[document] ** 2
            totals.own_products += self.times[document] * self.squares[document]
        cdef w2v_list rows = w2v_list(
            <const char *>&self.rows[0, 0], self.rows.strides[0], self.rows.shape[1],
            drawn + start, drawn + stop, drawn + self.drawn.shape[0])
        memset(&self.own[0], 0, self.rows.shape[1] * sizeof(float))
        self.kernel.add_rows(&self.own[0], &rows)
        return totals
