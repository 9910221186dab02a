/* Lists the rows of a skip-gram tile, and computes a weight for each pair of an input and an
 * output. The loss and the gradient of the pair's score are multiplied by that weight.
 *
 * The original word2vec shortens each window at random. Here each pair of an input and a target is
 * instead weighted by the probability that the shortened window would include the pair. The total
 * weight of an input's noise words is `negative` times the total weight of its pairs. */

/* One number for each input of a tile. */
typedef int16_t per_input __attribute__((vector_size(2 * W2V_TILE_INPUTS), may_alias, aligned(2)));

/* A tile's rows. The noise words come first among the outputs. Rows of zeros pad the inputs to
 * W2V_TILE_INPUTS, and the outputs to a multiple of 4. */
typedef struct {
    int16_t *inputs[W2V_TILE_INPUTS], *outputs[W2V_TILE_OUTPUTS];
    int output_count;
} tile_rows;

/* Some outputs of a piece: `count` of them from `first` on, `step` apart. */
typedef struct {
    int first, count, step;
} output_run;

/* Returns a tile's outputs other than noise: its targets, or else the nodes on their paths. */
INLINE output_run own_outputs(const w2v_piece *piece, const w2v_tile *tile) {
    if (tile->noise) return (output_run){tile->first_target, tile->targets, tile->step};
    const int *paths = piece->paths + tile->first_target;
    return (output_run){paths[0], paths[tile->targets] - paths[0], 1};
}

INLINE void list_rows(tile_rows *rows, const w2v_piece *piece, const w2v_tile *tile,
                      int16_t *zero_row) {
    for (int i = 0; i < W2V_TILE_INPUTS; i++)
        rows->inputs[i] = i < tile->count ? piece->inputs[tile->first + i] : zero_row;
    int16_t **output = rows->outputs;
    output_run own = own_outputs(piece, tile);
    for (int n = 0; n < tile->noise; n++) *output++ = piece->outputs[tile->first_noise + n];
    for (int j = 0; j < own.count; j++) *output++ = piece->outputs[own.first + j * own.step];
    rows->output_count = (tile->noise + own.count + 3) / 4 * 4;
    while (output < rows->outputs + rows->output_count) *output++ = zero_row;
}

/* Broadcasts each output's entry in `numbers`, such as its learning rate, to all inputs. */
INLINE void spread(per_input *to, const int16_t *numbers, const w2v_piece *piece,
                   const w2v_tile *tile) {
    per_input zero = {0};
    output_run own = own_outputs(piece, tile);
    for (int n = 0; n < tile->noise; n++) *to++ = zero + numbers[tile->first_noise + n];
    for (int j = 0; j < own.count; j++) *to++ = zero + numbers[own.first + j * own.step];
    for (int o = tile->noise + own.count; o % 4; o++) *to++ = zero;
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

INLINE void weigh_noise(per_input *weights, const w2v_tiling *state, const w2v_piece *piece,
                        const w2v_tile *tile, const tile_rows *rows, const per_input *before,
                        const per_input *after, uint8_t *is_target) {
    per_input as_noise;
    int pair_weight[W2V_TILE_INPUTS], last = tile->first + tile->count - 1;
    for (int i = 0; i < W2V_TILE_INPUTS; i++) {
        pair_weight[i] = state->reach_weights[(*before)[i]] + state->reach_weights[(*after)[i]];
        as_noise[i] = noise_weight(tile, pair_weight[i]);
    }

    int start = tile->first - piece->before[tile->first], stop = last + piece->after[last] + 1;
    if (state->target_may_be_noise) stop = start;
    for (int at = start; at < stop; at++) is_target[row_hash(piece->outputs[at])] = 1;
    for (int n = 0; n < tile->noise; n++) {
        weights[n] = as_noise;
        if (!is_target[row_hash(rows->outputs[n])]) continue;
        /* This noise word may also be a target. A noise word's weight is a share of the total
         * weight of the input's pairs. The word does not count as noise for the pairs in which it
         * is the target, so those pairs are left out of the total. */
        int skipped[W2V_TILE_INPUTS] = {0};
        for (int at = start; at < stop; at++)
            if (piece->outputs[at] == rows->outputs[n]) {
                per_input own;
                weigh_target(&own, state, before, after, at - tile->first);
                for (int i = 0; i < W2V_TILE_INPUTS; i++) {
                    skipped[i] += own[i];
                    weights[n][i] = noise_weight(tile, pair_weight[i] - skipped[i]);
                }
            }
    }
    for (int at = start; at < stop; at++) is_target[row_hash(piece->outputs[at])] = 0;
}

INLINE void weigh_outputs(per_input *weights, const w2v_tiling *state, const w2v_piece *piece,
                          const w2v_tile *tile, const tile_rows *rows, uint8_t *is_target) {
    const per_input number = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    per_input is_used = number < (int16_t)tile->count;
    per_input before = *(const per_input *)(piece->before + tile->first) & is_used;
    per_input after = *(const per_input *)(piece->after + tile->first) & is_used;
    int o = tile->noise, offset = tile->first_target - tile->first;
    if (tile->noise) {
        weigh_noise(weights, state, piece, tile, rows, &before, &after, is_target);
        for (int j = 0; j < tile->targets; j++)
            weigh_target(&weights[o++], state, &before, &after, offset + j * tile->step);
    } else {
        const int *paths = piece->paths + tile->first_target;
        for (int j = 0; j < tile->targets; j++) {
            per_input own;
            weigh_target(&own, state, &before, &after, offset + j);
            for (int at = paths[j]; at < paths[j + 1]; at++) weights[o++] = own * piece->labels[at];
        }
    }
    while (o < rows->output_count) weights[o++] = (per_input){0};
}
