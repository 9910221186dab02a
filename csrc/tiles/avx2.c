/* The tile update for AVX2. */
#if defined(__x86_64__)
#define TARGET __attribute__((target("avx2,prfchw")))
#include "ops_avx2.h"
#include "update.h"
const w2v_tile_kernel w2v_avx2_tiles = TILE_KERNEL;
#endif
