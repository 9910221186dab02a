/* The block update for any CPU: the compiler maps 4 elements onto whatever the baseline offers. */
#if defined(__FP_FAST_FMAF) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off") /* ARM then rounds as baseline x86-64 does. */
#endif
#define TARGET
#define WIDTH 4
#include "update.h"
const w2v_kernel w2v_portable = {"portable", KERNEL_FUNCTIONS};
