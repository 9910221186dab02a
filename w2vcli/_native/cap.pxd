# The capped sum combines several changes d to one vector as Σd · min(1, Σ‖d‖² / ‖Σd‖²). Orthogonal
# changes add up, and equal changes are averaged. A row that holds Σd has one extra column, which
# holds Σ‖d‖².
from libc.stdint cimport int64_t

cdef extern from * nogil:
    void __builtin_prefetch(const void *address)


cdef inline void prefetch_row(const float[:, :] matrix, const int64_t[::1] rows,
                              Py_ssize_t done) noexcept nogil:
    """Prefetches the row that a loop over `rows` will need 4 steps after the index `done`."""
    cdef Py_ssize_t line, row = rows[min(done + 4, rows.shape[0] - 1)]
    for line in range((matrix.shape[1] + 15) // 16):
        __builtin_prefetch(&matrix[row, 16 * line])


cdef inline float squared_length(const float *row, Py_ssize_t size) noexcept nogil:
    cdef float[8] sums = [0, 0, 0, 0, 0, 0, 0, 0]  # Separate sums let the loop vectorise.
    cdef Py_ssize_t run, part
    for run in range(size // 8):
        for part in range(8):
            sums[part] += row[8 * run + part] * row[8 * run + part]
    for part in range(size - size % 8, size):
        sums[0] += row[part] * row[part]
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]


cdef inline float cap(const float *total, Py_ssize_t size) noexcept nogil:
    """Returns the factor that turns a plain sum into the capped sum.

    `total` has the `size` values of Σd, followed by Σ‖d‖².
    """
    cdef float length = squared_length(total, size)
    return total[size] / length if length > total[size] else 1
