/* Lists the rows of a skip-gram tile, and works out the weight of each input with each output.
 *
 * In place of a random radius, each pair has its expected weight. An input's noise weighs
 * `negative` times as much as its pairs. */

/* One number for each input of a tile. */
typedef int16_t per_input __attribute__((vector_size(2 * W2V_TILE_INPUTS), may_alias, aligned(2)));

/* A tile's rows. The noise comes first among the outputs, and zero rows fill up the groups. */
typedef struct {
    int16_t *inputs[W2V_TILE_INPUTS], *outputs[W2V_TILE_OUTPUTS];
    int output_count;
} tile_rows;

INLINE void list_rows(tile_rows *rows, const w2v_piece *piece, const w2v_tile *tile,
                      int16_t *zero_row) {
    for (int i = 0; i < W2V_TILE_INPUTS; i++)
        rows->inputs[i] = i < tile->count ? piece->inputs[tile->first + i] : zero_row;
    int16_t **output = rows->outputs;
    for (int n = 0; n < tile->noise; n++) *output++ = piece->outputs[tile->first_noise + n];
    for (int j = 0; j < tile->targets; j++)
        *output++ = piece->outputs[tile->first_target + j * tile->step];
    rows->output_count = (tile->noise + tile->targets + 3) / 4 * 4;
    while (output < rows->outputs + rows->output_count) *output++ = zero_row;
}

/* Sets each input's weight with the target that is `offset` places after the first input. */
INLINE void weigh_target(per_input *weights, const w2v_tiling *state, const per_input *before,
                         const per_input *after, int offset) {
    const per_input number = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    per_input distance = (int16_t)offset - number;
    per_input is_outside = ((*after - distance) | (*before + distance)) >> 15;
    *weights = *(const per_input *)(state->pair_weights - offset) & ~is_outside;
}

INLINE int16_t noise_weight(const w2v_tile *tile, int64_t pair_weight) {
    return -((pair_weight * tile->noise_share + 0x8000) >> 16);
}

INLINE void weigh_outputs(per_input *weights, const w2v_tiling *state, const w2v_piece *piece,
                          const w2v_tile *tile, const tile_rows *rows, uint8_t *is_target) {
    per_input before = {0}, after = {0}, as_noise;
    int pair_weight[W2V_TILE_INPUTS], last = tile->first + tile->count - 1;
    for (int i = 0; i < tile->count; i++)
        before[i] = piece->before[tile->first + i], after[i] = piece->after[tile->first + i];
    for (int i = 0; i < W2V_TILE_INPUTS; i++) {
        pair_weight[i] = state->reach_weights[before[i]] + state->reach_weights[after[i]];
        as_noise[i] = noise_weight(tile, pair_weight[i]);
    }

    int start = tile->first - piece->before[tile->first], stop = last + piece->after[last] + 1;
    for (int at = start; at < stop; at++) is_target[row_hash(piece->outputs[at])] = 1;
    for (int n = 0; n < tile->noise; n++) {
        weights[n] = as_noise;
        if (!is_target[row_hash(rows->outputs[n])]) continue;
        /* The word is no noise for the pairs whose target it is. */
        int skipped[W2V_TILE_INPUTS] = {0};
        for (int at = start; at < stop; at++)
            if (piece->outputs[at] == rows->outputs[n]) {
                per_input own;
                weigh_target(&own, state, &before, &after, at - tile->first);
                for (int i = 0; i < W2V_TILE_INPUTS; i++) {
                    skipped[i] += own[i];
                    weights[n][i] = noise_weight(tile, pair_weight[i] - skipped[i]);
                }
            }
    }
    for (int at = start; at < stop; at++) is_target[row_hash(piece->outputs[at])] = 0;

    int o = tile->noise, offset = tile->first_target - tile->first;
    for (int j = 0; j < tile->targets; j++)
        weigh_target(&weights[o++], state, &before, &after, offset + j * tile->step);
    while (o < rows->output_count) weights[o++] = (per_input){0};
}
