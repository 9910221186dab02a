from libc.stdint cimport uint32_t

cdef extern from "kernel/kernel.h" nogil:
    enum:
        W2V_ROW_ALIGN
        W2V_TILE_INPUTS
        W2V_OVERREAD

    ctypedef struct w2v_block:
        float **inputs
        float **outputs
        const float *labels
        const float *offsets
        const float *upcoming
        int input_count, output_count

    ctypedef struct w2v_step:
        size_t size
        bint average, unit_inputs
        float alpha
        float *scratch
        double loss, pull

    ctypedef void (*w2v_update)(w2v_step *step, const w2v_block *blocks, size_t count) noexcept nogil

    ctypedef struct w2v_list:
        const char *rows
        size_t stride, width
        const uint32_t *start
        const uint32_t *stop
        const uint32_t *end

    ctypedef struct w2v_kernel:
        const char *name
        w2v_update logistic, softmax
        void (*add_rows)(float *sum, const w2v_list *list) noexcept nogil
        void (*merge_copies)(float *row, size_t size, float **copies, int count,
                             float share) noexcept nogil

    const w2v_kernel *w2v_kernel_at(int index)
    size_t w2v_scratch_floats(size_t size, size_t softmax_outputs)


cdef class Kernel:
    cdef const w2v_kernel *functions
    cdef size_t scratch_floats(self, size_t size, size_t softmax_outputs)


cdef class Buffers:
    cdef list owned
    cdef void *take(self, size_t size) except NULL


cdef float *first_row(float[:, :] matrix) except NULL
