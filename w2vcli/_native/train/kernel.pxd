# Declares the C kernels for Cython. csrc/blocks/blocks.h and csrc/tiles/tiles.h document them.
from libc.stdint cimport int8_t, int16_t, int64_t, uint32_t, uintptr_t

cdef extern from "blocks/blocks.h" nogil:
    enum:
        W2V_ROW_ALIGN
        W2V_PANEL_INPUTS
        W2V_OVERREAD

    ctypedef struct w2v_block:
        float **inputs
        float **outputs
        const float *labels
        const float *offsets
        const float *input_rates
        const float *output_rates
        const float *upcoming
        int input_count, output_count

    ctypedef struct w2v_step:
        size_t size
        bint average, unit_inputs
        float alpha
        const float *input_columns
        const float *output_columns
        float *scratch
        double loss, pull
        size_t label_stride

    ctypedef void (*w2v_update)(w2v_step *step, const w2v_block *blocks,
                                size_t count) noexcept nogil

    ctypedef struct w2v_halves:
        const w2v_block *halves
        float **means
        float **gradients
        const float *one
        float temperature
        int count

    ctypedef struct w2v_list:
        const char *rows
        size_t stride, width
        const uint32_t *start
        const uint32_t *stop
        const uint32_t *end

    ctypedef struct w2v_kernel:
        const char *name
        w2v_update logistic, softmax
        void (*contrastive)(w2v_step *step, const w2v_halves *batch) noexcept nogil
        void (*add_rows)(float *sum, const w2v_list *list) noexcept nogil
        void (*merge_copies)(float *row, const float *base, size_t size, float **copies, int count,
                             float share) noexcept nogil

    size_t w2v_scratch_floats(size_t size, size_t softmax_outputs)

cdef extern from "tiles/tiles.h" nogil:
    enum:
        W2V_TILE_INPUTS
        W2V_TILE_OUTPUTS
        W2V_TILE_WINDOWS
        W2V_WIDEST_WINDOW
        W2V_SCORE_BITS
        W2V_WEIGHT_BITS
        W2V_AXIS_BITS
        W2V_DITHER_BITS
        W2V_TOP_RATE_BITS
        W2V_SCAN_ROWS
        W2V_SCAN_QUERIES
        W2V_SCAN_SHIFT

    ctypedef struct w2v_tile:
        int first, count, step
        int first_target, targets
        int first_noise, noise
        int noise_share, radius, dither

    ctypedef struct w2v_piece:
        int16_t **inputs
        int16_t **outputs
        int16_t *input_rates
        int16_t *output_rates
        int16_t *offsets
        int *paths
        int16_t *labels
        int16_t *before
        int16_t *after
        int *centres
        w2v_tile *tiles
        int tile_count

    ctypedef struct w2v_tiling:
        int size, window
        const int16_t *pair_weights
        const int *reach_weights
        int bits, rate, rate_shift, offset
        bint target_may_be_noise
        int16_t *input_columns
        int16_t *output_columns
        uintptr_t first_free_input, first_free_output
        void *scratch
        int64_t loss, pull
        int peak, score_peak

    ctypedef struct w2v_scan:
        const int8_t *codes
        const int16_t *queries
        int quads, count
        int16_t bars[W2V_SCAN_QUERIES]
        int16_t scores[W2V_SCAN_QUERIES][W2V_SCAN_ROWS]

    ctypedef struct w2v_tile_kernel:
        void (*skip_gram)(w2v_tiling *state, const w2v_piece *piece) noexcept nogil
        void (*cbow)(w2v_tiling *state, const w2v_piece *piece) noexcept nogil
        int (*merge_copies)(int16_t *row, const int16_t *base, int size, int16_t **copies,
                            int count, int share) noexcept nogil
        int (*rotate_rows)(int16_t *rows, size_t count, int size, const int16_t *axes,
                           void *scratch) noexcept nogil
        size_t (*scan_rows)(w2v_scan *scan, size_t block, size_t stop) noexcept nogil
        int width

    size_t w2v_tile_scratch_bytes(size_t size)


cdef class Kernel:
    cdef const w2v_kernel *functions
    cdef const w2v_tile_kernel *tiles


cdef class Buffers:
    cdef list owned
    cdef void *take(self, size_t size) except NULL


cdef char *first_row(matrix) except NULL
