"""Works on rows in 16-bit fixed point, where an integer n stands for n * unit."""

import mmap

from libc.math cimport sqrt
from libc.stdint cimport int16_t, uintptr_t
from posix.mman cimport MADV_DONTNEED, madvise

from w2vcli._native.train.kernel cimport W2V_AXIS_BITS, Buffers, Kernel, first_row
from w2vcli._native.train.rounding cimport rounded

from w2vcli._native.train.kernel import chosen

AXIS_UNIT = 2.0**-W2V_AXIS_BITS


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


def longest(const int16_t[:, :] integers):
    """Returns a close upper bound on the length of the longest row."""
    cdef Py_ssize_t row, column, size = integers.shape[1]
    cdef const int16_t *source
    cdef int16_t coarse
    cdef int squares, most = 0
    with nogil:
        for row in range(integers.shape[0]):
            source, squares = &integers[row, 0], 0
            for column in range(size):
                coarse = source[column] >> 6  # The squares of a row then add up within 32 bits.
                squares += coarse * coarse
            most = max(most, squares)
    return 64 * (sqrt(most) + sqrt(size))


def rotate(integers, axes):
    """Multiplies rows by `axes`, which are in AXIS_UNITs and are followed by a row of zeros.
    Returns the largest magnitude."""
    cdef Kernel kernel = chosen()
    cdef Buffers buffers = Buffers()
    cdef int peak, size = integers.shape[1]
    cdef size_t count = len(integers)
    cdef void *scratch = buffers.take((size + 16) * axes.strides[0])
    cdef int16_t *rows = <int16_t *>first_row(integers)
    cdef const int16_t *rotation = <int16_t *>first_row(axes)
    with nogil:
        peak = kernel.tiles.rotate_rows(rows, count, size, rotation, scratch)
    return peak


def release(rows):
    """Gives the whole pages among these rows back to the system. Their values are lost."""
    cdef uintptr_t page = mmap.PAGESIZE, address = rows.ctypes.data
    cdef uintptr_t start = (address + page - 1) // page * page
    cdef uintptr_t stop = (address + len(rows) * rows.strides[0]) // page * page
    if start < stop:
        with nogil:
            madvise(<void *>start, stop - start, MADV_DONTNEED)
