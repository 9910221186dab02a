cdef inline float rounded(float value) noexcept nogil:
    """Rounds a value of magnitude below 2^22 to the nearest integer.

    Unlike a call of rintf, this arithmetic lets the compiler vectorise a loop.
    """
    cdef float rounder = 12582912  # A float near 1.5 * 2^23 has no bits left for a fraction.
    return (value + rounder) - rounder


cdef inline void round_row(float *row, Py_ssize_t size, float unit) noexcept nogil:
    """Rounds a row in place to multiples of `unit`, which is a power of two.

    A unit of 0 leaves the row unchanged.
    """
    cdef Py_ssize_t column
    cdef float rounder = 12582912 * unit
    if unit:
        for column in range(size):
            row[column] = (row[column] + rounder) - rounder
