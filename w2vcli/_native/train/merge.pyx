"""The row arithmetic for merging the changes of several ranks. Each step reads memory once."""

import numpy as np

from libc.stdint cimport int64_t
from libc.string cimport memcmp, memcpy

from w2vcli._native.cap cimport cap, prefetch_row, squared_length
from w2vcli._native.train.rounding cimport round_row


def changed_rows(const float[:, :] matrix, const float[:, ::1] base):
    cdef unsigned char[::1] changed = np.empty(base.shape[0], np.uint8)
    cdef Py_ssize_t row
    with nogil:
        for row in range(base.shape[0]):
            changed[row] = memcmp(&matrix[row, 0], &base[row, 0], 4 * base.shape[1]) != 0
    return np.asarray(changed)


def take_changes(const float[:, :] matrix, const float[:, :] base, const int64_t[::1] rows,
                 float[:, :] changes):
    """Fills each row of `changes` with a row's change, followed by its squared length."""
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
    """Moves the base and the matrix by the capped sum of the changes, and rounds to the unit."""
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
