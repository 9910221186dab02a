/* The block update for AVX2, with SIMD vectors of 8 floats. */
#if defined(__x86_64__)
#define TARGET __attribute__((target("avx2,fma,prfchw")))
#define WIDTH 8
#include "update.h"
const w2v_kernel w2v_avx2 = {"avx2", KERNEL_FUNCTIONS};
#endif
