cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from w2vcli._native.train.kernel cimport Buffers
from w2vcli._native.train.pieces cimport PieceReader


# The numbers of inputs and outputs of one block. The `Batch` holds the ids of those rows.
cdef struct Block:
    int input_count, output_count
    # The id of an input that a later block may need, for prefetching. Near the end of a line or a
    # piece it may be any number, so it must be checked before it is used as an index.
    uint32_t upcoming

# A batch of blocks. The ids of all the blocks' rows are concatenated in `inputs` and `outputs`.
cdef struct Batch:
    Block *blocks
    uint32_t *inputs
    uint32_t *outputs
    float *labels  # Each output has a label, 1 or 0.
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
    cdef uint32_t *noise  # This is the ring of noise draws, which `next_noise` describes.
    # The ring holds `ring` draws, and the next block takes the draw with the index `noise_turn`.
    cdef size_t ring, noise_turn
    cdef int noise_passes  # This counts down the passes over the ring until it is drawn again.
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
