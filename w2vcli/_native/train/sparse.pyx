"""Products of a sparse matrix and a dense matrix, and the steps of composing subwords.

The sparse matrix is given as lists of row indices, in compressed sparse row (CSR) form: list i is
`members[starts[i]:starts[i + 1]]`. Every member must be a valid row index of the dense matrix,
which is not checked. training/engine/composer.py explains composing.
"""

import numpy as np

from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy, memset

from w2vcli._native.cap cimport cap, prefetch_row
from w2vcli._native.train.kernel cimport Kernel, w2v_kernel, w2v_list
from w2vcli._native.train.rounding cimport round_row

from w2vcli._native.train.kernel import chosen

cdef enum:
    DIGIT_BITS = 11  # Each pass of the radix sort sorts by this many bits.
    DIGITS = 1 << DIGIT_BITS
    LANES = 8  # A dot product is added up in this many separate sums.


cdef class _Sums:
    """Adds up the rows of `source` that a list names, with the kernel."""

    cdef const w2v_kernel *kernel
    cdef const int64_t[::1] starts
    cdef const uint32_t *members
    cdef w2v_list rows

    def __init__(self, const int64_t[::1] starts, const uint32_t[::1] members, source):
        # The source is viewed as bytes, because a view of floats would have to be aligned.
        cdef const unsigned char[:, :] raw = source.view("u1")
        self.kernel, self.starts = (<Kernel>chosen()).functions, starts
        if members.shape[0]:
            self.members = &members[0]
            self.rows = w2v_list(<const char *>&raw[0, 0], raw.strides[0], raw.shape[1] // 4,
                                 NULL, NULL, self.members + members.shape[0])

    cdef inline void add(self, Py_ssize_t i, float *to) noexcept nogil:
        if self.starts[i] < self.starts[i + 1]:
            self.rows.start = self.members + self.starts[i]
            self.rows.stop = self.members + self.starts[i + 1]
            self.kernel.add_rows(to, &self.rows)


def add_rows(starts, members, source, float[:, :] sums):
    """Adds to row i of `sums` the rows of `source` that list i names."""
    cdef _Sums lists = _Sums(starts, members, source)
    cdef Py_ssize_t i
    with nogil:
        for i in range(sums.shape[0]):
            lists.add(i, &sums[i, 0])


def add_weighted_rows(const int64_t[::1] starts, const uint32_t[::1] members,
                      const float[::1] weights, const float[:, ::1] source, float[:, ::1] sums):
    """Adds to row i of `sums` the rows of `source` that list i names, each times its weight.

    `weights` has one entry for each entry of `members`.
    """
    cdef Py_ssize_t i, at, column, size = sums.shape[1]
    cdef const float *row
    cdef float *total
    cdef float weight
    with nogil:
        for i in range(sums.shape[0]):
            total = &sums[i, 0]
            for at in range(starts[i], starts[i + 1]):
                row, weight = &source[members[at], 0], weights[at]
                for column in range(size):
                    total[column] += weight * row[column]


def row_products(const float[:, ::1] matrix, const uint32_t[::1] firsts,
                 const uint32_t[::1] seconds):
    """Returns the dot product of the matrix's rows `firsts[i]` and `seconds[i]`, for each i."""
    cdef float[::1] products = np.zeros(firsts.shape[0], np.float32)
    cdef Py_ssize_t i, _, lane, size = matrix.shape[1]
    cdef float[LANES] sums  # Separate sums let the compiler vectorise the loop.
    cdef const float *a
    cdef const float *b
    with nogil:
        for i in range(firsts.shape[0]):
            a, b = &matrix[firsts[i], 0], &matrix[seconds[i], 0]
            memset(sums, 0, sizeof(sums))
            for _ in range(size // LANES):
                for lane in range(LANES):
                    sums[lane] += a[lane] * b[lane]
                a, b = a + LANES, b + LANES
            for lane in range(size % LANES):
                sums[0] += a[lane] * b[lane]
            for lane in range(LANES):
                products[i] += sums[lane]
    return np.asarray(products)


def capped_sums(starts, members, changes, const float[::1] weights, float[:, :] sums,
                Py_ssize_t size):
    """Sets row i of `sums` to `weights[i]` times the capped sum of the changes in list i.

    cap.pxd defines the capped sum. Each row of `changes` has `size` values, followed by their
    squared length, and each row of `sums` must be as wide.
    """
    cdef _Sums lists = _Sums(starts, members, changes)
    cdef Py_ssize_t i, column
    cdef float *total
    cdef float scale
    with nogil:
        for i in range(sums.shape[0]):
            total = <float *>memset(&sums[i, 0], 0, 4 * sums.shape[1])
            lists.add(i, total)
            scale = weights[i] * cap(total, size)
            for column in range(size):
                total[column] *= scale


def compose(starts, members, sums, float[:, :] changes, const float[::1] own,
            const float[::1] shares, const int64_t[::1] rows, float[:, :] matrix,
            float[:, :] base, float unit):
    """Replaces each word's change with a weighted mean of that change and its groups' changes.

    A group is the words that share an n-gram or a feature. For word i, the new row is its base plus
    shares[i] * (own[i] * changes[i] + the sum of the rows of `sums` that list i names).

    Args:
        starts: Where each word's list starts in `members`.
        members: The groups that the words belong to.
        sums: Each group's weighted change, from `capped_sums`.
        changes: Each word's change since the last composing. This array is overwritten.
        own: The weight of each word's own change.
        shares: The factor for each word's weighted sum. It is 0 for a frozen word.
        rows: Each word's row index in `matrix` and `base`.
        matrix: The matrix that is being trained. It gets the new rows.
        base: The matrix as it was after the last composing. It gets the new rows too.
        unit: The new values are rounded to multiples of this power of two, unless it is 0.
    """
    cdef _Sums lists = _Sums(starts, members, sums)
    cdef Py_ssize_t i, column, size = base.shape[1]
    cdef float *total
    cdef float *now
    cdef float *then
    cdef float scale
    with nogil:
        for i in range(rows.shape[0]):
            prefetch_row(matrix, rows, i)
            prefetch_row(base, rows, i)
            total, now, then = &changes[i, 0], &matrix[rows[i], 0], &base[rows[i], 0]
            scale = own[i]
            for column in range(size):
                total[column] *= scale
            lists.add(i, total)
            scale = shares[i]
            for column in range(size):
                then[column] += scale * total[column]
            if scale:  # A frozen word's share is 0, and its row must not even be rounded.
                round_row(then, size, unit)
            memcpy(now, then, 4 * size)


def sort_by_member(const int64_t[::1] starts, const uint32_t[::1] members):
    """Sorts the entries of all lists by member, and then by list, as a transposition needs.

    Returns:
        Two arrays, which give the list and the member of each sorted entry.
    """
    cdef uint32_t[:, ::1] pairs = np.empty((members.shape[0], 2), np.uint32)
    cdef uint32_t[:, ::1] sorted = np.empty_like(pairs)
    cdef Py_ssize_t[DIGITS + 1] places
    cdef Py_ssize_t i, at, shift = 0
    cdef uint32_t digit, bits = 0
    for i in range(starts.shape[0] - 1):
        for at in range(starts[i], starts[i + 1]):
            pairs[at, 0], pairs[at, 1] = i, members[at]
            bits |= members[at]
    while shift < 32 and bits >> shift:  # This radix sort is several times as fast as NumPy's sort.
        memset(places, 0, sizeof(places))
        for at in range(pairs.shape[0]):
            places[(pairs[at, 1] >> shift) % DIGITS + 1] += 1
        for i in range(DIGITS):
            places[i + 1] += places[i]
        for at in range(pairs.shape[0]):
            digit = (pairs[at, 1] >> shift) % DIGITS
            sorted[places[digit], 0], sorted[places[digit], 1] = pairs[at, 0], pairs[at, 1]
            places[digit] += 1
        pairs, sorted, shift = sorted, pairs, shift + DIGIT_BITS
    return tuple(np.asarray(pairs).T)
