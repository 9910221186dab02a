from libc.stdint cimport int64_t, uint32_t

from w2vcli._native.kernel cimport Buffers, w2v_block, w2v_kernel, w2v_step, w2v_update
from w2vcli._native.plan cimport Batch, Planner, Sink


# Where a thread finds a matrix of output rows or nodes.
cdef struct Homes:
    float *first[2]  # the shared matrix, and the copy of its first rows
    size_t copied


cdef class Worker(Sink):
    cdef char padding[128]
    cdef readonly Planner planner
    cdef readonly object hot_rows
    cdef object model
    cdef const w2v_kernel *kernel
    cdef w2v_update update
    cdef w2v_step step

    cdef float *input_matrix
    cdef Homes homes[2]  # of the words' output rows, and of the nodes
    cdef size_t stride, frozen_inputs, frozen_outputs
    cdef float *prefetched  # the matrix in which upcoming inputs are prefetched
    cdef size_t last_prefetched
    cdef const float[::1] noise_offsets
    cdef bint dense, has_normalizer, learns_normalizer

    cdef Buffers buffers
    cdef w2v_block *blocks
    cdef float **inputs
    cdef float **outputs
    cdef float *offsets
    cdef float *frozen_copies

    cdef int64_t[::1] begun
    cdef int64_t first, uncounted
    cdef double first_alpha, alpha_step

    cdef public double normalizer
    cdef int64_t predictions, scores
    cdef char more_padding[128]

    cdef void take(self, const Batch *batch) noexcept nogil
    cdef void find_rows(self, const Batch *batch) noexcept nogil
    cdef float *shield(self, float **rows, const uint32_t *ids, size_t count, size_t frozen,
                       float *spare) noexcept nogil
    cdef void lay_out_blocks(self, const Batch *batch) noexcept nogil
