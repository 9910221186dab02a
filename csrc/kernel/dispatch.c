/* Chooses among the kernels at run time, so that one build serves every CPU. */
#include "kernel.h"

extern const w2v_kernel w2v_avx512, w2v_avx2, w2v_neon, w2v_portable;

const w2v_kernel *w2v_kernel_at(int index) {
    const w2v_kernel *usable[4];
    int count = 0;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512dq"))
        usable[count++] = &w2v_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        usable[count++] = &w2v_avx2;
#elif defined(__aarch64__)
    usable[count++] = &w2v_neon;
#endif
    usable[count++] = &w2v_portable;
    return index < count ? usable[index] : NULL;
}

size_t w2v_scratch_floats(size_t size, size_t softmax_outputs) {
    size_t row = (size + W2V_ROW_ALIGN - 1) / W2V_ROW_ALIGN * W2V_ROW_ALIGN;
    size_t tiles = (softmax_outputs + W2V_TILE_OUTPUTS - 1) / W2V_TILE_OUTPUTS;
    /* CBOW's mean and gradient, a copy of a tile's inputs, and the softmax's scores. */
    return (2 + W2V_TILE_INPUTS) * row + tiles * W2V_TILE_INPUTS * 8;
}
