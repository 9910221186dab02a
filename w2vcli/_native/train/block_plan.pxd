cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from w2vcli._native.train.kernel cimport Buffers
from w2vcli._native.train.pieces cimport PieceReader


cdef struct Block:
    int input_count, output_count
    uint32_t upcoming  # A later block may need this input. At a line's end it is any number.

# Blocks, and the ids of their rows laid end to end.
cdef struct Batch:
    Block *blocks
    uint32_t *inputs
    uint32_t *outputs
    float *labels  # Each output has one.
    size_t block_count, input_count, output_count


cdef class Sink:
    cdef void take(self, const Batch *batch) noexcept nogil


@cython.final
cdef class BlockPlanner:
    cdef char padding[128]
    cdef Buffers buffers
    cdef PieceReader reader
    cdef const uint32_t[:, ::1] alias
    cdef const int64_t[::1] path_starts
    cdef const uint32_t[::1] paths
    cdef int window, negative, noise_sharing, block_inputs
    cdef bint directed, fixed_window, exclude_window, tree, target_may_be_noise
    cdef size_t dense_outputs, batch_rows, most_inputs, most_outputs

    cdef uint64_t random
    cdef uint32_t *noise
    cdef size_t ring, noise_turn
    cdef int noise_passes
    cdef Batch batch
    cdef char more_padding[128]

    cdef void start_noise(self, size_t windows) noexcept nogil
    cdef int plan(self, int64_t piece, uint64_t seed, Sink sink) except -1 nogil
    cdef inline void plan_window(self, int64_t start, int64_t centre, int64_t stop,
                                 Sink sink) noexcept nogil
    cdef inline int plan_outputs(self, int64_t start, int64_t centre, int64_t stop) noexcept nogil
    cdef inline const uint32_t *next_noise(self) noexcept nogil
    cdef inline void draw(self, uint32_t *words, size_t count) noexcept nogil
    cdef uint32_t outside_window(self, uint32_t word, int64_t start, int64_t stop) noexcept nogil
    cdef void flush(self, Sink sink) noexcept nogil
