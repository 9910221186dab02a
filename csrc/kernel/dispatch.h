/* Chooses among the kernels at run time, so that one build serves every CPU. */
#ifndef W2V_DISPATCH_H
#define W2V_DISPATCH_H

#include "blocks/blocks.h"
#include "tiles/tiles.h"

/* Returns the block kernel at `index` among those that this CPU can run, sorted from fastest to
 * slowest. Returns NULL if the index is past the end. */
const w2v_kernel *w2v_kernel_at(int index);

/* Returns the tile kernel that goes with a block kernel's instruction set. */
const w2v_tile_kernel *w2v_tiles_of(const w2v_kernel *kernel);

#endif
