"""The row arithmetic for merging the changes of several MPI ranks.

The *base* is a copy of a matrix from the time of the last merge, and a row's *change* is its
difference from the base. Each function makes only one pass over the memory.
"""

import numpy as np

from libc.stdint cimport int64_t
from libc.string cimport memcmp, memcpy

from w2vcli._native.cap cimport cap, prefetch_row, squared_length
from w2vcli._native.train.rounding cimport round_row


def changed_rows(const float[:, :] matrix, const float[:, ::1] base):
    """Returns a uint8 array that has 1 for each row that differs from the base, and else 0."""
    cdef unsigned char[::1] changed = np.empty(base.shape[0], np.uint8)
    cdef Py_ssize_t row
    with nogil:
        for row in range(base.shape[0]):
            changed[row] = memcmp(&matrix[row, 0], &base[row, 0], 4 * base.shape[1]) != 0
    return np.asarray(changed)


def take_changes(const float[:, :] matrix, const float[:, :] base, const int64_t[::1] rows,
                 float[:, :] changes):
    """Fills row i of `changes` with the change of the matrix's row `rows[i]`.

    The change is followed by its squared length, so `changes` needs one more column than `base`.
    """
    cdef Py_ssize_t i, column, size = base.shape[1]
    cdef const float *now
    cdef const float *then
    cdef float *change
    with nogil:
        for i in range(rows.shape[0]):
            prefetch_row(matrix, rows, i)
            prefetch_row(base, rows, i)
            now, then, change = &matrix[rows[i], 0], &base[rows[i], 0], &changes[i, 0]
            for column in range(size):
                change[column] = now[column] - then[column]
            change[size] = squared_length(change, size)


def apply_changes(float[:, :] matrix, float[:, ::1] base, const int64_t[::1] rows,
                  const float[:, ::1] sums, float unit):
    """Adds the capped sum of the ranks' changes to the base, and copies the result to the matrix.

    cap.pxd defines the capped sum.

    Args:
        matrix: The matrix that is being trained.
        base: The matrix as it was after the last merge.
        rows: The indices of the rows to update.
        sums: For each of `rows`, the result of `take_changes`, summed over all ranks.
        unit: The new values are rounded to multiples of this power of two, unless it is 0.
    """
    cdef Py_ssize_t i, column, size = base.shape[1]
    cdef float *now
    cdef float *then
    cdef const float *total
    cdef float scale
    with nogil:
        for i in range(rows.shape[0]):
            now, then, total = &matrix[rows[i], 0], &base[rows[i], 0], &sums[i, 0]
            scale = cap(total, size)
            for column in range(size):
                then[column] += scale * total[column]
            round_row(then, size, unit)
            memcpy(now, then, 4 * size)
