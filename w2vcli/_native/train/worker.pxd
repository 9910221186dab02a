from libc.stdint cimport int64_t, uint32_t, uint64_t

from w2vcli._native.train.block_plan cimport Sink
from w2vcli._native.train.kernel cimport Buffers


cdef class RowFinder:
    cdef void find(self, const uint32_t *input_ids, size_t input_count, char **inputs,
                   const uint32_t *output_ids, size_t output_count, char **outputs) noexcept nogil


cdef class Worker(Sink):
    cdef char padding[128]
    cdef readonly object weights, hot_rows
    cdef RowFinder rows
    cdef Buffers buffers
    cdef size_t row_bytes

    cdef int64_t[::1] begun, alarms
    cdef int64_t heeded  # These are the bits of the alarms that stop it.
    cdef int64_t first, uncounted, pieces_per_count
    cdef double first_alpha, alpha_step

    cdef public double normalizer
    cdef readonly int64_t pieces_done
    cdef double loss
    cdef int64_t predictions, scores

    cdef int prepare(self) except -1
    cdef int use_copies(self, RowFinder copies) except -1
    cdef double alpha(self) noexcept nogil
    cdef int train_piece(self, int64_t piece, uint64_t seed) except -1 nogil
    cdef void merge_copies(self, char *row, bint is_input, char **copies, int count,
                           float share) noexcept nogil
