# The capped sum of changes: those that are orthogonal add up, and those that agree are averaged.
# A row of sums has one more column, with the sum of the changes' squared lengths.
from libc.stdint cimport int64_t

cdef extern from * nogil:
    void __builtin_prefetch(const void *address)


cdef inline void prefetch_row(const float[:, :] matrix, const int64_t[::1] rows,
                              Py_ssize_t done) noexcept nogil:
    """For a walk through these rows."""
    cdef Py_ssize_t line, row = rows[min(done + 4, rows.shape[0] - 1)]
    for line in range((matrix.shape[1] + 15) // 16):
        __builtin_prefetch(&matrix[row, 16 * line])


cdef inline float squared_length(const float *row, Py_ssize_t size) noexcept nogil:
    cdef float[8] sums = [0, 0, 0, 0, 0, 0, 0, 0]  # separate sums let the loop vectorise
    cdef Py_ssize_t run, lane
    for run in range(size // 8):
        for lane in range(8):
            sums[lane] += row[8 * run + lane] * row[8 * run + lane]
    for lane in range(size - size % 8, size):
        sums[0] += row[lane] * row[lane]
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]


cdef inline float cap(const float *total, Py_ssize_t size) noexcept nogil:
    """What to multiply the sum by."""
    cdef float length = squared_length(total, size)
    return total[size] / length if length > total[size] else 1
