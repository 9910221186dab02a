/* Runs planned pieces through one tile kernel, for builds that cannot be loaded into this Python.
 *
 * A case on stdin is the ints of `c`, and then the arrays in the order in which they are read. The
 * answer on stdout is the loss, the matrix with its inputs before its outputs, and a scan's scores. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tiles/tiles.h"

extern const w2v_tile_kernel KERNEL;

static void *read_array(size_t count, size_t spare, size_t width) {
    size_t bytes = ((count + spare) * width + 63) / 64 * 64;
    void *array = memset(aligned_alloc(64, bytes), 0, bytes);
    if (fread(array, width, count, stdin) != count) exit(1);
    return array;
}

int main(void) {
    struct {
        int words, stride, size, window, cbow, bits, rate, rate_shift, offset, scaled;
        int has_offsets, target_may_be_noise, has_tree;
        int positions, outputs, centres, tiles;
    } c;
    while (fread(&c, sizeof c, 1, stdin)) {
        int reach = c.window + 2 * W2V_TILE_INPUTS;
        w2v_tiling state = {.size = c.size, .window = c.window, .bits = c.bits, .rate = c.rate,
                            .rate_shift = c.rate_shift, .offset = c.offset,
                            .target_may_be_noise = c.target_may_be_noise};
        state.scratch = read_array(0, w2v_tile_scratch_bytes(c.size), 1);
        state.pair_weights = (int16_t *)read_array(2 * reach + 1, 0, 2) + reach;
        state.reach_weights = read_array(c.window + 1, 0, 4);
        int *words = read_array(c.outputs, 0, 4);
        w2v_piece piece = {.tile_count = c.tiles};
        piece.before = read_array(c.positions, W2V_TILE_INPUTS, 2);
        piece.after = read_array(c.positions, W2V_TILE_INPUTS, 2);
        piece.centres = read_array(c.centres, W2V_WIDEST_WINDOW + 2, 4);
        if (c.has_tree) piece.paths = read_array(c.positions + 1, 0, 4);
        if (c.has_tree) piece.labels = read_array(c.outputs, 0, 2);
        int16_t *offsets = read_array(c.outputs, 0, 2);
        if (c.has_offsets) piece.offsets = offsets;
        piece.tiles = read_array(c.tiles, 0, sizeof(w2v_tile));
        size_t values = (size_t)2 * c.words * c.stride;
        int16_t *matrix = read_array(values, 0, 2);
        piece.input_rates = read_array(c.outputs, W2V_TILE_INPUTS, 2);
        piece.output_rates = read_array(c.outputs, W2V_TILE_INPUTS, 2);
        int16_t *columns = read_array(2 * c.stride, 0, 2);
        if (c.scaled) state.input_columns = columns, state.output_columns = columns + c.stride;
        int16_t *axes = read_array(c.size * c.stride, c.stride, 2);
        int16_t **inputs = read_array(0, c.outputs, sizeof *inputs);
        int16_t **outputs = read_array(0, c.outputs, sizeof *outputs);
        for (int i = 0; i < c.outputs; i++) {
            inputs[i] = matrix + words[i] * c.stride;
            outputs[i] = inputs[i] + c.words * c.stride;
        }
        piece.inputs = inputs;
        piece.outputs = outputs;

        (c.cbow ? KERNEL.cbow : KERNEL.skip_gram)(&state, &piece);
        int16_t *copies[] = {matrix + c.stride, matrix + 2 * c.stride, matrix + 3 * c.stride};
        KERNEL.merge_copies(matrix, matrix, c.size, copies, 3, 1 << 10);
        KERNEL.rotate_rows(matrix, 11, c.size, axes, read_array(0, (c.size + 16) * c.stride, 2));
        fwrite(&state.loss, sizeof state.loss, 1, stdout);
        fwrite(matrix, 2, values, stdout);
        w2v_scan scan = {.codes = (int8_t *)matrix, .queries = matrix, .quads = 3, .count = 8};
        KERNEL.scan_rows(&scan, 0, 1);
        fwrite(scan.scores, sizeof scan.scores, 1, stdout);
    }
}
