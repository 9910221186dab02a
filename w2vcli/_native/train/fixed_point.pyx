"""Converts rows between float32 and 16-bit fixed point, where an integer n stands for n * unit."""

import mmap

from libc.stdint cimport int16_t, uintptr_t
from posix.mman cimport MADV_DONTNEED, madvise

from w2vcli._native.train.rounding cimport rounded


def narrow(const float[:, :] values, int16_t[:, :] integers, float unit):
    """Rounds to the nearest integers. Returns their largest magnitude, which may not fit."""
    cdef Py_ssize_t row, column, size = values.shape[1]
    cdef const float *source
    cdef int16_t *target
    cdef float scale = 1 / unit
    cdef int number, low = 0, high = 0
    with nogil:
        for row in range(values.shape[0]):
            source = &values[row, 0]
            target = &integers[row, 0]
            for column in range(size):
                number = <int>rounded(source[column] * scale)
                low = min(low, number)
                high = max(high, number)
                target[column] = number
    return max(high, -low)


def widen(const int16_t[:, :] integers, float[:, :] values, float unit):
    cdef Py_ssize_t row, column, size = values.shape[1]
    cdef const int16_t *source
    cdef float *target
    with nogil:
        for row in range(values.shape[0]):
            source = &integers[row, 0]
            target = &values[row, 0]
            for column in range(size):
                target[column] = source[column] * unit


def release(rows):
    """Gives the whole pages among these rows back to the system. Their values are lost."""
    cdef uintptr_t page = mmap.PAGESIZE, address = rows.ctypes.data
    cdef uintptr_t start = (address + page - 1) // page * page
    cdef uintptr_t stop = (address + len(rows) * rows.strides[0]) // page * page
    if start < stop:
        with nogil:
            madvise(<void *>start, stop - start, MADV_DONTNEED)
