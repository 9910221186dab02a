"""Exact nearest-neighbour search by cosine, accelerated by a quantised copy of the matrix.

The copy holds the normalised rows as 8-bit integers, called codes. A scan of the codes estimates
each cosine, with a known bound on the error. Only the rows that the bound cannot rule out get an
exact cosine, so the results are the same with or without the codes.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport INT16_MAX, INT16_MIN, int8_t, int16_t, uint8_t, uint32_t

from w2vcli._native.query.heap cimport replace_worst
from w2vcli._native.train.kernel cimport (
    W2V_SCAN_QUERIES, W2V_SCAN_ROWS, W2V_SCAN_SHIFT, Buffers, Kernel, w2v_scan)

cdef enum:
    LARGEST_CODE = 127
    SCORE_BITS = 14  # An estimated cosine has this many fraction bits.
    # The codes are scanned in parts of this many bytes. All queries scan one part before the next
    # part is loaded, so that the part stays in the CPU cache.
    SLAB_BYTES = 1 << 18
    FEWEST_WAITING = 256


cdef inline double dot(const float *a, const float *b, Py_ssize_t size) noexcept nogil:
    cdef double[8] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef Py_ssize_t run, i
    for run in range(size // 8):
        for i in range(8):
            sums[i] += <double>a[8 * run + i] * b[8 * run + i]
    for i in range(size - size % 8, size):
        sums[0] += <double>a[i] * b[i]
    return (sums[0] + sums[1] + (sums[2] + sums[3])) + (sums[4] + sums[5] + (sums[6] + sums[7]))


cdef inline int rounded(double value) noexcept nogil:
    return <int>(value + (INT16_MAX + 0.5)) - INT16_MAX


def cosine(const float[::1] a, const float[::1] b):
    """Returns the cosine of two vectors of the same size, or None if either is all zeros."""
    cdef Py_ssize_t size = a.shape[0]
    cdef double lengths = sqrt(dot(&a[0], &a[0], size)) * sqrt(dot(&b[0], &b[0], size))
    return <float>(dot(&a[0], &b[0], size) / lengths) if lengths else None


@cython.final
cdef class Codes:
    """The normalised rows of a matrix, quantised to 8 bits with a step size for each column.

    The codes are laid out for the scan kernel: in blocks of W2V_SCAN_ROWS rows, and within a block
    in quads, which are groups of four columns. `norms` has the length of each row of `matrix`.
    """

    cdef Kernel kernel
    cdef Buffers buffers
    cdef int8_t *codes
    cdef double[::1] steps
    cdef int quads
    # Two estimates can be in the wrong order only if they differ by less than this margin.
    cdef int margin

    def __init__(self, const float[:, :] matrix, const double[::1] norms, Kernel kernel):
        cdef Py_ssize_t row, column, rows = matrix.shape[0], size = matrix.shape[1]
        self.kernel, self.buffers, self.quads = kernel, Buffers(), (size + 3) // 4
        self.codes = <int8_t *>self.buffers.take((rows + W2V_SCAN_ROWS) * 4 * self.quads)
        self.steps = np.full(size, 1e-9)
        cdef double[::1] inverses = np.empty(size)
        cdef double *steps = &self.steps[0]
        cdef const float *values
        cdef int8_t *to
        cdef double scale, value, error, largest_error = 0
        cdef int code, total, largest_total = 0
        with nogil:
            for row in range(rows):
                values, scale = &matrix[row, 0], 1 / (norms[row] * LARGEST_CODE)
                for column in range(size):
                    steps[column] = max(fabs(values[column] * scale), steps[column])
            for column in range(size):
                inverses[column] = 1 / steps[column]
            for row in range(rows):
                values, scale, error, total = &matrix[row, 0], 1 / norms[row], 0, 0
                to = self.codes + 4 * (
                    row % W2V_SCAN_ROWS + (row - row % W2V_SCAN_ROWS) * self.quads
                )
                for column in range(size):
                    value = values[column] * scale
                    code = rounded(value * inverses[column])
                    to[(column & ~3) * W2V_SCAN_ROWS + (column & 3)] = code
                    value -= code * steps[column]
                    error += value * value
                    total += abs(code)
                largest_error, largest_total = max(largest_error, error), max(largest_total, total)
        # An estimate's error has three parts: the rounding of the row, the rounding of the query,
        # and the rounding of the estimate itself.
        error = sqrt(largest_error) * (1 << SCORE_BITS) + 0.5 * largest_total / (
            1 << W2V_SCAN_SHIFT
        )
        self.margin = <int>min(2 * (error + 2), 4.0 * INT16_MAX)

    cdef void put_query(self, const float *query, int16_t *to) noexcept nogil:
        """Writes a unit query vector to `to`, in the 16-bit layout that the scan kernel reads."""
        cdef Py_ssize_t column
        for column in range(self.steps.shape[0]):
            to[(column & ~3) * W2V_SCAN_QUERIES + (column & 1) * 2 + (column & 2) // 2] = rounded(
                query[column] * self.steps[column] * (1 << (SCORE_BITS + W2V_SCAN_SHIFT)))


cdef struct Query:
    const float *values
    const uint8_t *allowed
    uint32_t own  # This row is never an answer.
    float *cosines  # `cosines` and `best` are the heap of the best exact cosines and their rows.
    uint32_t *best
    # `estimates` and `estimated` are the heap of the best estimates and their rows.
    float *estimates
    uint32_t *estimated
    int bar  # A row whose estimate is no higher than this cannot be an answer.
    # These rows are candidates that have no exact cosine yet. The exact cosine is put off because
    # `bar` rises during the scan, and may rule out a row in the meantime.
    uint32_t *waiting
    int16_t *waiting_estimates
    Py_ssize_t waiting_count


@cython.final
cdef class Search:
    """Finds the nearest rows for a batch of queries. Only one thread may use a `Search`."""

    cdef const float[:, :] matrix
    cdef const double[::1] norms
    cdef Buffers buffers
    cdef Query *queries
    cdef Py_ssize_t query_count, count, room
    cdef object arrays

    def __init__(self, matrix, norms, const float[:, ::1] queries, const uint8_t[:, ::1] allowed,
                 const uint8_t[::1] kinds, const uint32_t[::1] own, float[:, ::1] cosines,
                 uint32_t[:, ::1] best):
        """Prepares a search, whose results `add` or `add_exactly` write to `cosines` and `best`.

        Args:
            matrix: The rows to search.
            norms: The length of each row.
            queries: The query vectors, each of length 1.
            allowed: One or more masks of the rows that may be returned.
            kinds: For each query, which mask of `allowed` applies.
            own: For each query, one more row that must not be returned, or UNKNOWN.
            cosines: For each query, a heap of the best cosines. It must be filled with -inf.
            best: For each query, the row of `matrix` for each entry of `cosines`. The width of this
                array is the number of neighbours to find.
        """
        self.matrix, self.norms, self.buffers = matrix, norms, Buffers()
        self.arrays = queries, allowed, cosines, best  # This keeps the arrays alive.
        self.query_count, self.count = queries.shape[0], best.shape[1]
        self.room = FEWEST_WAITING + 2 * self.count
        self.queries = <Query *>self.buffers.take(self.query_count * sizeof(Query))
        cdef float *estimates = <float *>self.buffers.take(4 * self.query_count * self.count)
        cdef uint32_t *rows = <uint32_t *>self.buffers.take(4 * self.query_count * self.count)
        cdef uint32_t *waiting = <uint32_t *>self.buffers.take(4 * self.query_count * self.room)
        cdef int16_t *scores = <int16_t *>self.buffers.take(2 * self.query_count * self.room)
        cdef Py_ssize_t i
        for i in range(self.query_count * self.count):
            estimates[i] = -INFINITY
        for i in range(self.query_count):
            self.queries[i] = Query(
                &queries[i, 0], &allowed[kinds[i], 0], own[i], &cosines[i, 0], &best[i, 0],
                estimates + i * self.count, rows + i * self.count, INT16_MIN,
                waiting + i * self.room, scores + i * self.room, 0)

    def add_exactly(self, Py_ssize_t start, Py_ssize_t stop):
        """Searches the rows from `start` to `stop` by computing every cosine exactly."""
        cdef Py_ssize_t i, row
        with nogil:
            for row in range(start, stop):
                for i in range(self.query_count):
                    if self.queries[i].allowed[row] and row != self.queries[i].own:
                        self.measure(self.queries + i, row)

    def add(self, Codes codes, Py_ssize_t start, Py_ssize_t stop):
        """Searches the rows from `start` to `stop`, using the codes to rule out most of them."""
        cdef Py_ssize_t i, width = 4 * codes.quads
        cdef int16_t *laid_out = <int16_t *>self.buffers.take(
            2 * width * (self.query_count + W2V_SCAN_QUERIES))
        cdef Py_ssize_t slab = max(SLAB_BYTES // (width * W2V_SCAN_ROWS), 1) * W2V_SCAN_ROWS
        with nogil:
            for i in range(self.query_count):
                codes.put_query(self.queries[i].values, laid_out + 4 * (i % W2V_SCAN_QUERIES)
                                + width * (i - i % W2V_SCAN_QUERIES))
            while start < stop:
                i = 0
                while i < self.query_count:
                    self.scan(codes, i, laid_out + width * i, start, min(start + slab, stop))
                    i += W2V_SCAN_QUERIES
                start += slab
            for i in range(self.query_count):
                self.measure_waiting(self.queries + i)

    cdef void scan(self, Codes codes, Py_ssize_t first, const int16_t *laid_out, Py_ssize_t start,
                   Py_ssize_t stop) noexcept nogil:
        """Scans a range of rows for up to W2V_SCAN_QUERIES queries, from query `first` on."""
        cdef Query *queries = self.queries + first
        cdef w2v_scan scan
        scan.codes, scan.queries, scan.quads = codes.codes, laid_out, codes.quads
        scan.count = min(self.query_count - first, <Py_ssize_t>W2V_SCAN_QUERIES)
        cdef size_t block = start // W2V_SCAN_ROWS, end = (stop - 1) // W2V_SCAN_ROWS + 1
        cdef Py_ssize_t i, at, row
        cdef int16_t highest
        for i in range(<Py_ssize_t>W2V_SCAN_QUERIES):
            scan.bars[i] = queries[i].bar if i < scan.count else INT16_MAX
        while (block := codes.kernel.tiles.scan_rows(&scan, block, end)) < end:
            for i in range(scan.count):
                highest = INT16_MIN
                for at in range(<Py_ssize_t>W2V_SCAN_ROWS):  # This test vectorises.
                    highest = max(highest, scan.scores[i][at])
                if highest <= scan.bars[i]:
                    continue
                for at in range(<Py_ssize_t>W2V_SCAN_ROWS):
                    row = block * W2V_SCAN_ROWS + at
                    if scan.scores[i][at] > queries[i].bar and start <= row < stop:
                        self.note(queries + i, row, scan.scores[i][at], codes.margin)
                scan.bars[i] = queries[i].bar
            block += 1

    cdef inline void note(self, Query *query, uint32_t row, int16_t estimate,
                          int margin) noexcept nogil:
        """Queues a row whose estimate is above the query's bar, and raises the bar if possible."""
        if not query.allowed[row] or row == query.own:
            return
        if estimate > query.estimates[0]:
            replace_worst(query.estimates, query.estimated, self.count, estimate, row)
            query.bar = <int>max(query.estimates[0] - margin, <float>INT16_MIN)
        query.waiting[query.waiting_count] = row
        query.waiting_estimates[query.waiting_count] = estimate
        query.waiting_count += 1
        if query.waiting_count == self.room:
            self.measure_waiting(query)

    cdef void measure_waiting(self, Query *query) noexcept nogil:
        """Computes exact cosines for the queued rows that are still above the query's bar."""
        cdef Py_ssize_t i
        for i in range(query.waiting_count):
            if query.waiting_estimates[i] > query.bar:
                self.measure(query, query.waiting[i])
        query.waiting_count = 0

    cdef inline void measure(self, Query *query, uint32_t row) noexcept nogil:
        cdef float exact = dot(
            query.values, &self.matrix[row, 0], self.matrix.shape[1]
        ) / self.norms[row]
        if exact > query.cosines[0]:
            replace_worst(query.cosines, query.best, self.count, exact, row)
