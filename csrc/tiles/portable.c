/* The tile update for any CPU. */
#define TARGET
#include "ops_portable.h"
#include "update.h"
const w2v_tile_kernel w2v_portable_tiles = TILE_KERNEL;
