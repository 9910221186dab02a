/* Skip-gram on tiles. A tile scores 16 consecutive inputs against the targets in their windows, and
 * against shared noise words. With hierarchical softmax, the inputs are scored against the nodes on
 * the paths of a few targets. tiles.h defines the terms.
 *
 * A step consists of three matrix products, which give the scores, the inputs' changes and the
 * outputs' changes. The products use `multiply_add`, which works on pairs of adjacent 16-bit
 * values. One operand is a SIMD vector of such pairs, and the other operand is a single pair,
 * broadcast to a whole vector. All changes are computed from the values before the step, and the
 * sums are exact. */
#include "pair_weights.h"

enum {
    INPUT_PAIRS = W2V_TILE_INPUTS / 2,
    PARTS = W2V_TILE_INPUTS / HALF, /* An output's dot products fill this many `sums`. */
    /* A gradient has GRADIENT_BITS + rate_shift fraction bits. The largest product is a row value
     * just below 2^14 times the gradient of a score whose error and weight are 1. A 32-bit sum can
     * then take 40 such products without overflow, which is STEP_WEIGHT in tile_plan.pyx, or 10 at
     * the top rate. */
    GRADIENT_BITS = 11
};

typedef struct {
    const w2v_tile *tile;
    const int *paths;
    const tile_rows *rows, *next; /* The next tile's rows are prefetched between the products. */
    int16_t *spare_row;           /* The changes of frozen rows are written here and discarded. */
    /* The inputs, transposed, in the layout [pair of dimensions][part]. A part is HALF consecutive
     * inputs, and each SIMD vector holds two adjacent dimensions of each input in the part. */
    shorts *turned;
    /* The input rows and the output rows, with every two rows interleaved, in the layout
     * [column][pair of rows][half]. step.h defines a column, and ops.h defines the two halves that
     * `interleave` returns. The inputs are used to update the outputs, so they are multiplied by
     * the outputs' column rates, and vice versa. */
    shorts *input_pairs, *output_pairs;
    _Alignas(64) int16_t gradients[W2V_TILE_OUTPUTS][W2V_TILE_INPUTS];
    /* The gradients again, with every two outputs interleaved. */
    int16_t gradient_pairs[W2V_TILE_OUTPUTS / 2][W2V_TILE_INPUTS][2];
} skip_gram_step;

/* Calls a function on groups of rows. `count` is a multiple of 4. */
#define EACH_GROUP(count, function, ...)                                                \
    do {                                                                                \
        int row = 0;                                                                    \
        for (; row + GROUP <= (count); row += GROUP) function(__VA_ARGS__, row, GROUP); \
        if (GROUP > 4 && row < (count)) function(__VA_ARGS__, row, 4);                  \
    } while (0)

#define EACH_ROW UNROLL for (int r = 0; r < count; r++)
#define EACH_HALF UNROLL for (int half = 0; half < halves; half++)

INLINE void turn_inputs(skip_gram_step *step, int size) {
    int16_t *const *rows = step->rows->inputs;
    for (int k = 0; k < (size + 1) / 2; k += 4)
        UNROLL for (int part = 0; part < PARTS; part++) {
            shorts four[4];
            transpose(rows + part * HALF, k, four);
            UNROLL for (int j = 0; j < 4; j++) step->turned[(k + j) * PARTS + part] = four[j];
        }
}

INLINE void pair_rows(shorts *to, int16_t *const *rows, int count, int columns,
                      const shorts *rates) {
    for (int i = 0; i < count; i += 2) {
        const shorts *first = (const shorts *)rows[i], *second = (const shorts *)rows[i + 1];
        for (int c = 0; c < columns; c++) {
            shorts a = first[c], b = second[c];
            if (rates) a = multiply(a, rates[c]), b = multiply(b, rates[c]);
            to[c * count + i] = interleave(a, b, 0);
            to[c * count + i + 1] = interleave(a, b, 1);
        }
    }
}

/* Scores a group of outputs against all inputs. The scores are left in `gradients`. */
INLINE void score_outputs(const workspace *w, const w2v_tiling *state, skip_gram_step *step,
                          int first, const int count) {
    const int halves = PARTS > 1 ? 2 : 1;
    const pair *outputs[GROUP];
    EACH_ROW outputs[r] = (const pair *)step->rows->outputs[first + r];
    for (int part = 0; part < PARTS; part += halves) {
        sums total[2 * GROUP];
        EACH_ROW EACH_HALF total[r * halves + half] = same_sum(0);
        const shorts *turned = step->turned + part;
        for (ptrdiff_t k = 0; k < (state->size + 1) / 2; k++, turned += PARTS)
            EACH_ROW EACH_HALF total[r * halves + half] =
                multiply_add(total[r * halves + half], turned[half], same_pair(outputs[r][k]));
        UNROLL for (int i = 0; i < count * halves; i += 2)
            *(shorts *)&step->gradients[first + i / halves][part * HALF] =
                scores_from(w, total[i], total[i + 1]);
    }
}

INLINE void pair_gradients(skip_gram_step *step) {
    for (int k = 0; k < step->rows->output_count / 2; k++)
        for (int i = 0; i < W2V_TILE_INPUTS; i++) {
            step->gradient_pairs[k][i][0] = step->gradients[2 * k][i];
            step->gradient_pairs[k][i][1] = step->gradients[2 * k + 1][i];
        }
}

/* Multiplies `gradients` by the outputs' row rates, and `gradient_pairs` by the inputs' row
 * rates. */
INLINE void scale_gradients(skip_gram_step *step, const w2v_piece *piece) {
    enum { VECTORS = 2 * W2V_TILE_INPUTS / WIDTH }; /* Two outputs' gradients fill this many. */
    const w2v_tile *tile = step->tile;
    _Alignas(64) per_input of_outputs[W2V_TILE_OUTPUTS];
    _Alignas(64) int16_t of_inputs[W2V_TILE_INPUTS][2];
    for (int i = 0; i < W2V_TILE_INPUTS; i++)
        of_inputs[i][0] = of_inputs[i][1] = piece->input_rates[tile->first + i];
    spread(of_outputs, piece->output_rates, piece, tile);

    shorts *by_output = (shorts *)step->gradients, *by_input = (shorts *)step->gradient_pairs;
    for (int k = 0; k < step->rows->output_count / 2 * VECTORS; k += VECTORS)
        UNROLL for (int v = 0; v < VECTORS; v++) {
            by_output[k + v] = multiply(by_output[k + v], ((const shorts *)of_outputs)[k + v]);
            by_input[k + v] = multiply(by_input[k + v], ((const shorts *)of_inputs)[v]);
        }
}

/* A group of rows to update. A group of inputs is updated from pairs of output rows, and a group of
 * outputs from pairs of input rows. */
typedef struct {
    int first;
    int16_t *const *rows, *const *upcoming;
    uintptr_t first_free;
    /* The group is updated from the pairs of rows with an index below `always`, which are the noise
     * words, and from the pairs of rows in [from, to), which are within a window's reach. */
    int always, from, to;
} row_group;

/* Adds to `total` the changes that the pairs of rows in [from, to) make in column c of a group. */
INLINE void add_products(sums (*total)[2], const skip_gram_step *step, int first, ptrdiff_t from,
                         ptrdiff_t to, int c, const int of_inputs, const int count,
                         const int halves) {
    const shorts *pairs = of_inputs ? step->output_pairs + step->rows->output_count * c
                                    : step->input_pairs + W2V_TILE_INPUTS * c;
    for (ptrdiff_t k = from; k < to; k++) {
        shorts other[2];
        EACH_HALF other[half] = pairs[2 * k + half];
        EACH_ROW {
            shorts gradients =
                same_pair(of_inputs ? ((const pair *)step->gradient_pairs[k][first])[r]
                                    : ((const pair *)step->gradients[first])[r * INPUT_PAIRS + k]);
            EACH_HALF total[r][half] = multiply_add(total[r][half], other[half], gradients);
        }
    }
}

INLINE void move_column(workspace *w, const skip_gram_step *step, const row_group *group,
                        shorts *const *sinks, int c, const int of_inputs, const int count,
                        const int halves) {
    if (c % VECTORS_PER_LINE == 0)
        EACH_ROW __builtin_prefetch((const shorts *)group->upcoming[r] + c, 1);
    /* Starting a sum at a random fraction of the last bit makes the shift round without bias. */
    int shift = w->change_shift;
    sums start = same_sum(step->tile->dither >> (W2V_DITHER_BITS - shift)), total[GROUP][2];
    EACH_ROW total[r][0] = total[r][1] = start;
    add_products(total, step, group->first, 0, group->always, c, of_inputs, count, halves);
    add_products(total, step, group->first, group->from, group->to, c, of_inputs, count, halves);
    shorts peak = w->peak;
    EACH_ROW add_change(sinks[r] + c, narrow(total[r][0], total[r][1], shift), &peak);
    w->peak = peak;
}

INLINE void move_group(workspace *w, const w2v_tiling *state, const skip_gram_step *step,
                       const row_group *group, const int of_inputs, const int count) {
    shorts *sinks[GROUP];
    EACH_ROW {
        sinks[r] = (shorts *)group->rows[r];
        if (__builtin_expect((uintptr_t)sinks[r] < group->first_free, 0))
            sinks[r] = memset(step->spare_row, 0, w->columns * sizeof(shorts));
    }
    /* If a row's last SIMD vector has at most four values besides its padding, as at size 100, they
     * all lie in half 0 of `interleave`. The products for half 1 are then skipped. */
    int whole = (state->size + WIDTH - 5) / WIDTH;
    for (int c = 0; c < whole; c++) move_column(w, step, group, sinks, c, of_inputs, count, 2);
    if (whole < w->columns) move_column(w, step, group, sinks, whole, of_inputs, count, 1);
}

/* Updates a group of inputs from all noise words, and from the targets within the group's
 * windows. */
INLINE void move_inputs(workspace *w, const w2v_tiling *state, const skip_gram_step *step,
                        int first, const int count) {
    const w2v_tile *tile = step->tile;
    int offset = tile->first + first - tile->first_target, noise = tile->noise / 2;
    int from = clamped((offset - state->window) / tile->step, 0, tile->targets);
    int to = clamped((offset + count - 1 + state->window) / tile->step + 1, 0, tile->targets);
    /* A tile for hierarchical softmax has only a few targets, so no output is skipped. */
    if (!tile->noise) from = 0, to = step->rows->output_count;
    row_group group = {first, step->rows->inputs + first, step->next->inputs + first,
                       state->first_free_input, noise, noise + from / 2, noise + (to + 1) / 2};
    move_group(w, state, step, &group, 1, count);
}

/* Returns the position of the target that an output belongs to, relative to the first target. */
INLINE int target_of(const skip_gram_step *step, int output) {
    const w2v_tile *tile = step->tile;
    if (tile->noise) return (output - tile->noise) * tile->step;
    const int *paths = step->paths + tile->first_target;
    int target = 0;
    for (int j = 1; j < tile->targets; j++) target += paths[j] - paths[0] <= output;
    return target;
}

/* Updates a group of outputs. If the group has no noise word, the inputs outside the windows of its
 * targets are skipped. */
INLINE void move_outputs(workspace *w, const w2v_tiling *state, const skip_gram_step *step,
                         int first, const int count) {
    const w2v_tile *tile = step->tile;
    int from = 0, to = tile->count;
    if (first >= tile->noise) {
        int offset = tile->first_target - tile->first;
        from = clamped(offset + target_of(step, first) - state->window, 0, to);
        to = clamped(offset + target_of(step, first + count - 1) + state->window + 1, 0, to);
    }
    row_group group = {first, step->rows->outputs + first, step->next->outputs + first,
                       state->first_free_output, 0, from / 2, (to + 1) / 2};
    move_group(w, state, step, &group, 0, count);
}

static TARGET void train_skip_gram(w2v_tiling *state, const w2v_piece *piece) {
    workspace w;
    skip_gram_step step;
    tile_rows both[2];
    _Alignas(64) per_input weights[W2V_TILE_OUTPUTS], offsets[W2V_TILE_OUTPUTS];
    uint8_t is_target[1 << TARGET_HASH_BITS] = {0};
    start_piece(&w, state, GRADIENT_BITS + state->rate_shift, 0);
    /* This is a padded row's length in SIMD vectors. */
    int row = (state->size + 31) / 32 * VECTORS_PER_LINE;
    int16_t *zero_row = state->scratch;
    step.paths = piece->paths;
    step.spare_row = zero_row + row * WIDTH;
    step.turned = (shorts *)state->scratch + 2 * row;
    step.input_pairs = step.turned + W2V_TILE_INPUTS * row;
    step.output_pairs = step.input_pairs + W2V_TILE_INPUTS * row;
    for (int o = 0; o < W2V_TILE_OUTPUTS; o++) both[0].outputs[o] = both[1].outputs[o] = zero_row;
    list_rows(&both[0], piece, piece->tiles, zero_row);

    for (int t = 0; t < piece->tile_count; t++) {
        const w2v_tile *tile = step.tile = piece->tiles + t;
        step.rows = &both[t % 2];
        step.next = &both[1 - t % 2];
        list_rows(&both[1 - t % 2], piece, t + 1 < piece->tile_count ? tile + 1 : tile, zero_row);
        int outputs = step.rows->output_count;
        weigh_outputs(weights, state, piece, tile, step.rows, is_target);
        turn_inputs(&step, state->size);
        EACH_GROUP(outputs, score_outputs, &w, state, &step);
        shorts *scores = (shorts *)step.gradients;
        int vectors = outputs * W2V_TILE_INPUTS / WIDTH;
        if (piece->offsets) {
            spread(offsets, piece->offsets, piece, tile);
            take_offset_gradients(&w, scores, (shorts *)weights, (shorts *)offsets, vectors);
        } else {
            take_gradients(&w, scores, (shorts *)weights, vectors);
        }
        pair_gradients(&step);
        if (w.input_columns) scale_gradients(&step, piece);
        pair_rows(step.input_pairs, step.rows->inputs, W2V_TILE_INPUTS, w.columns,
                  w.output_columns);
        pair_rows(step.output_pairs, step.rows->outputs, outputs, w.columns, w.input_columns);
        EACH_GROUP((tile->count + 3) / 4 * 4, move_inputs, &w, state, &step);
        EACH_GROUP(outputs, move_outputs, &w, state, &step);
        end_tile(&w, state);
    }
    end_piece(&w, state);
}
