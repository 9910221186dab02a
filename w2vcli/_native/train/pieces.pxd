from libc.stdint cimport int64_t, uint32_t, uint64_t

from w2vcli._native.train.kernel cimport Buffers


cdef class PieceReader:
    cdef Buffers buffers
    cdef int descriptor
    cdef int64_t length, piece_length, window, margin
    cdef const uint32_t[::1] keep
    # `raw` holds the id cache's ids from `raw_start` up to `raw_stop`, before subsampling.
    cdef uint32_t *raw
    cdef int64_t raw_start, raw_stop
    # After `read`, kept[first:last] holds the piece's line ends and the words that survived
    # subsampling. kept[start:first] and kept[last:stop] hold the context on either side.
    cdef uint32_t *kept
    cdef int64_t start, first, last, stop
    cdef char padding[128]

    cdef int read(self, int64_t piece, uint64_t *random) except -1 nogil
    cdef int load(self, int64_t start, int64_t stop) except -1 nogil
    cdef int64_t extend(self, int64_t position, int64_t slot, int step,
                        uint64_t *random) except -1 nogil
