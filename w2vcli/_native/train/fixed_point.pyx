"""Converts and rotates the rows that tiles train, which are in 16-bit fixed point.

An integer n stands for the value n * unit, where the *unit* is a power of two.
"""

import mmap

from libc.math cimport sqrt
from libc.stdint cimport int16_t, uintptr_t
from posix.mman cimport MADV_DONTNEED, madvise

from w2vcli._native.train.kernel cimport W2V_AXIS_BITS, Buffers, Kernel, first_row
from w2vcli._native.train.rounding cimport rounded

from w2vcli._native.train.kernel import chosen

AXIS_UNIT = 2.0**-W2V_AXIS_BITS  # This is the unit of the entries of a rotation matrix.


def narrow(const float[:, :] values, int16_t[:, :] integers, float unit):
    """Converts `values` to fixed point, rounding to the nearest unit, and fills `integers`.

    Returns:
        The largest magnitude of the rounded numbers. If it does not fit in 16 bits, `integers` has
        overflowed, and the caller must convert again with a larger unit.
    """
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
    """Converts `integers` from fixed point to float32, and fills `values`."""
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
    """Returns a close upper bound on the Euclidean length of the longest row, in units."""
    cdef Py_ssize_t row, column, size = integers.shape[1]
    cdef const int16_t *source
    cdef int16_t coarse
    cdef int squares, most = 0
    with nogil:
        for row in range(integers.shape[0]):
            source, squares = &integers[row, 0], 0
            for column in range(size):
                # Dropping 6 bits keeps the sum of a row's squares within 32 bits.
                coarse = source[column] >> 6
                squares += coarse * coarse
            most = max(most, squares)
    return 64 * (sqrt(most) + sqrt(size))


def rotate(integers, axes):
    """Multiplies the rows of `integers` by a rotation matrix, in place.

    Args:
        integers: The rows, in fixed point.
        axes: The rotation matrix in multiples of AXIS_UNIT, followed by one row of zeros. It is
            laid out like `integers`.

    Returns:
        The largest magnitude among the rotated integers.
    """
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
    """Returns the memory of these rows to the operating system. The rows' values are lost.

    Only the pages that lie entirely within the rows are released.
    """
    cdef uintptr_t page = mmap.PAGESIZE, address = rows.ctypes.data
    cdef uintptr_t start = (address + page - 1) // page * page
    cdef uintptr_t stop = (address + len(rows) * rows.strides[0]) // page * page
    if start < stop:
        with nogil:
            madvise(<void *>start, stop - start, MADV_DONTNEED)
