/* The block update for NEON, with SIMD vectors of 4 floats and NEON's pairwise addition. */
#if defined(__aarch64__)
#include <arm_neon.h>
#define TARGET
#define WIDTH 4
#define ADD_PAIRS(a, b) vpaddq_f32(a, b)
#include "update.h"
const w2v_kernel w2v_neon = {"neon", KERNEL_FUNCTIONS};
#endif
