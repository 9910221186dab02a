/* The block update for any CPU. It uses vectors of 4 floats, which the compiler translates into the
 * instructions that every CPU of the target architecture has. */
#if defined(__FP_FAST_FMAF) && !defined(__clang__)
/* Without fused multiply-adds, ARM rounds exactly as baseline x86-64 does. */
#pragma GCC optimize("fp-contract=off")
#endif
#define TARGET
#define WIDTH 4
#include "update.h"
const w2v_kernel w2v_portable = {"portable", KERNEL_FUNCTIONS};
