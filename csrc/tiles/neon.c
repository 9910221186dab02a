/* The tile update for NEON. */
#if defined(__aarch64__)
#define TARGET
#include "ops_neon.h"
#include "update.h"
const w2v_tile_kernel w2v_neon_tiles = TILE_KERNEL;
#endif
