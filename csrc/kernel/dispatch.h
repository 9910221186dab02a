/* Chooses among the kernels at run time, so that one build serves every CPU. */
#ifndef W2V_DISPATCH_H
#define W2V_DISPATCH_H

#include "blocks/blocks.h"
#include "tiles/tiles.h"

/* Returns one of the kernels that this CPU can run, the fastest first, or NULL past the last. */
const w2v_kernel *w2v_kernel_at(int index);

/* Returns the tile update for the same instruction set. */
const w2v_tile_kernel *w2v_tiles_of(const w2v_kernel *kernel);

#endif
