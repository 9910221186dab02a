# Where a thread finds the rows of an output matrix: the first few may be a copy of its own.
from w2vcli._native.kernel cimport first_row


cdef struct Outputs:
    float *homes[2]  # the shared matrix, and the copy
    size_t copied, stride


cdef inline void locate(Outputs *outputs, shared, own):
    if shared is not None:
        outputs.homes[0], outputs.stride = first_row(shared), shared.strides[0] // sizeof(float)
    if own is not None:
        outputs.homes[1], outputs.copied = first_row(own), len(own)


cdef inline float *row_of(const Outputs *outputs, size_t row) noexcept nogil:
    return outputs.homes[row < outputs.copied] + row * outputs.stride  # a branch would mispredict
