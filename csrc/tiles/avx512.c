/* The tile update for AVX-512 with VNNI. Tests set W2V_ANY_CPU, and supply the intrinsics. */
#if defined(W2V_ANY_CPU)
#define TARGET
#elif defined(__x86_64__)
#define TARGET __attribute__((target("avx512f,avx512vl,avx512bw,avx512vnni,prfchw")))
#endif

#ifdef TARGET
#include "ops_avx512.h"
#include "update.h"
const w2v_tile_kernel w2v_avx512_tiles = TILE_KERNEL;
#endif
