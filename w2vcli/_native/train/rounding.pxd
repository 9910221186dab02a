cdef inline float rounded(float value) noexcept nogil:
    """Rounds a value below 2^22 to the nearest whole number. Unlike rintf, this vectorises."""
    cdef float rounder = 12582912  # Beside 1.5 * 2^23, a float has no room for a fraction.
    return (value + rounder) - rounder


cdef inline void round_row(float *row, Py_ssize_t size, float unit) noexcept nogil:
    """Rounds a row to whole multiples of a power of two. A unit of 0 leaves it as it is."""
    cdef Py_ssize_t column
    cdef float rounder = 12582912 * unit
    if unit:
        for column in range(size):
            row[column] = (row[column] + rounder) - rounder
