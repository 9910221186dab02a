/* The block update for AVX-512, with SIMD vectors of 16 floats. Tests set W2V_ANY_CPU to run the
 * same arithmetic on a CPU without AVX-512. */
#if defined(W2V_ANY_CPU)
#define TARGET
#elif defined(__x86_64__)
#define TARGET __attribute__((target("avx512f,avx512vl,avx512dq,fma,prfchw")))
#endif

#ifdef TARGET
#define WIDTH 16
#include "update.h"
const w2v_kernel w2v_avx512 = {"avx512", KERNEL_FUNCTIONS};
#endif
