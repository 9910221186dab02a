/* Skip-gram on tiles: 16 consecutive inputs meet the targets in their reach, and shared noise.
 *
 * A step is three matrix products: the scores, the outputs' changes and the inputs' changes. In
 * each, one side is first copied into `pairs`, and the other is read a pair at a time. So all
 * changes come from the values before the step, and the sums are exact. */
#include "pair_weights.h"

enum {
    INPUT_PAIRS = W2V_TILE_INPUTS / 2,
    OUTPUT_PAIRS = W2V_TILE_OUTPUTS / 2 + 1, /* An odd number spreads the columns over the cache. */
    /* With this many fraction bits, 40 whole gradients on values below 2^14 fit in 32 bits. */
    GRADIENT_BITS = 11
};

typedef struct {
    const w2v_tile *tile;
    const tile_rows *rows, *next; /* The next tile's rows are prefetched between the products. */
    int16_t *spare_row;           /* This takes the changes of frozen rows. */
    pairs *turned;                /* The inputs, transposed: [part][pair of columns]. */
    pairs *input_pairs;           /* The inputs, two by two: [column][pair of inputs]. */
    pairs *output_pairs;          /* The outputs, two by two: [column][pair of outputs]. */
    per_input gradients[W2V_TILE_OUTPUTS];
    pairs gradient_pairs[OUTPUT_PAIRS][PARTS]; /* These are the gradients of two outputs. */
} skip_gram_step;

/* Calls a function on groups of rows. `count` is a multiple of 4. */
#define EACH_GROUP(count, function, ...)                                          \
    do {                                                                          \
        int row = 0;                                                              \
        for (; row + GROUP <= (count); row += GROUP) function(__VA_ARGS__, row, GROUP); \
        if (GROUP > 4 && row < (count)) function(__VA_ARGS__, row, 4);            \
    } while (0)

/* Adds to each sum the products of `operands[k]` with `factors[r][k * step]`, for k in a range. */
INLINE void accumulate(sums *total, const int rows, const pairs *operands,
                       const pair *const *factors, const int step, ptrdiff_t from, ptrdiff_t to) {
    for (ptrdiff_t k = from; k < to; k++) {
        pairs operand = operands[k];
        UNROLL for (int r = 0; r < rows; r++)
            total[r] = multiply_add(total[r], operand, same_pair(factors[r][k * step]));
    }
}

/* Copies rows two by two. Each column of the copy has room for `height` pairs of rows. */
INLINE void interleave_rows(int16_t *const *rows, int count, int columns, pairs *to,
                            const int height) {
    for (int k = 0; k < count / 2; k++) {
        const shorts *first = (const shorts *)rows[2 * k], *second = (const shorts *)rows[2 * k + 1];
        for (int c = 0; c < columns; c++) to[c * height + k] = interleave(first[c], second[c]);
    }
}

INLINE void copy_rows(skip_gram_step *step, int columns) {
    const tile_rows *rows = step->rows;
    for (int part = 0; part < PARTS; part++)
        for (int c = 0; c < columns; c++)
            transpose(rows->inputs + part * WIDTH, c, step->turned + (part * columns + c) * (WIDTH / 2));
    interleave_rows(rows->inputs, W2V_TILE_INPUTS, columns, step->input_pairs, INPUT_PAIRS);
    interleave_rows(rows->outputs, rows->output_count, columns, step->output_pairs, OUTPUT_PAIRS);
}

/* Scores a group of outputs against all inputs. The scores are left in `gradients`. */
INLINE void score_outputs(const workspace *w, const w2v_tiling *state, skip_gram_step *step,
                          int first, const int count) {
    const pair *factors[GROUP];
    UNROLL for (int r = 0; r < count; r++) factors[r] = (const pair *)step->rows->outputs[first + r];
    for (int part = 0; part < PARTS; part++) {
        sums total[GROUP];
        UNROLL for (int r = 0; r < count; r++) total[r] = same_sum(w->half_score);
        const pairs *turned = step->turned + part * w->columns * (WIDTH / 2);
        accumulate(total, count, turned, factors, 1, 0, (state->size + 1) / 2);
        UNROLL for (int r = 0; r < count; r++)
            step->gradients[first + r].part[part] = narrow(total[r], w->score_shift);
    }
}

INLINE void pair_gradients(skip_gram_step *step) {
    for (int k = 0; k < step->rows->output_count / 2; k++)
        for (int part = 0; part < PARTS; part++)
            step->gradient_pairs[k][part] =
                interleave(step->gradients[2 * k].part[part], step->gradients[2 * k + 1].part[part]);
}

/* One side of an update: a group of rows, and the products that move them. */
typedef struct {
    int16_t *const *rows, *const *upcoming;
    uintptr_t first_free;
    const pair *gradients[GROUP];
    const pairs *operands;
    int always, from, to; /* The products run over the pairs up to `always`, and over this range. */
} row_group;

INLINE void move_group(workspace *w, const skip_gram_step *step, const row_group *group,
                       const int count, const int gradient_step, const int height) {
    shorts *sinks[GROUP], peak = w->peak;
    int shift = w->change_shift, columns = w->columns;
    UNROLL for (int r = 0; r < count; r++) {
        sinks[r] = (shorts *)group->rows[r];
        if (__builtin_expect((uintptr_t)sinks[r] < group->first_free, 0))
            sinks[r] = memset(step->spare_row, 0, columns * sizeof(shorts));
    }
    /* Starting a sum at a random fraction of the last bit makes the shift round without bias. */
    sums start = same_sum(step->tile->dither >> (W2V_DITHER_BITS - shift));
    const pairs *operands = group->operands;
    for (int c = 0; c < columns; c++, operands += height) {
        if (c % VECTORS_PER_LINE == 0)
            UNROLL for (int r = 0; r < count; r++)
                __builtin_prefetch((const shorts *)group->upcoming[r] + c, 1);
        sums total[GROUP];
        UNROLL for (int r = 0; r < count; r++) total[r] = start;
        accumulate(total, count, operands, group->gradients, gradient_step, 0, group->always);
        accumulate(total, count, operands, group->gradients, gradient_step, group->from, group->to);
        UNROLL for (int r = 0; r < count; r++)
            add_change(sinks[r] + c, narrow(total[r], shift), &peak);
    }
    w->peak = peak;
}

/* A group of targets alone skips the inputs that are beyond its reach. */
INLINE void move_outputs(workspace *w, const w2v_tiling *state, const skip_gram_step *step,
                         int first, const int count) {
    const w2v_tile *tile = step->tile;
    int from = 0, to = tile->count;
    if (first >= tile->noise) {
        int offset = tile->first_target - tile->first + (first - tile->noise) * tile->step;
        from = clamped(offset - state->window, 0, to);
        to = clamped(offset + (count - 1) * tile->step + state->window + 1, 0, to);
    }
    row_group group = {.rows = step->rows->outputs + first, .upcoming = step->next->outputs + first,
                       .first_free = state->first_free_output, .operands = step->input_pairs,
                       .from = from / 2, .to = (to + 1) / 2};
    UNROLL for (int r = 0; r < count; r++) group.gradients[r] = (const pair *)&step->gradients[first + r];
    move_group(w, step, &group, count, 1, INPUT_PAIRS);
}

/* A group of inputs meets all the noise, and the targets within its reach. */
INLINE void move_inputs(workspace *w, const w2v_tiling *state, const skip_gram_step *step,
                        int first, const int count) {
    const w2v_tile *tile = step->tile;
    int offset = tile->first + first - tile->first_target, noise = tile->noise / 2;
    int from = clamped((offset - state->window) / tile->step, 0, tile->targets);
    int to = clamped((offset + count - 1 + state->window) / tile->step + 1, 0, tile->targets);
    row_group group = {.rows = step->rows->inputs + first, .upcoming = step->next->inputs + first,
                       .first_free = state->first_free_input, .operands = step->output_pairs,
                       .always = noise, .from = noise + from / 2, .to = noise + (to + 1) / 2};
    UNROLL for (int r = 0; r < count; r++) /* Four inputs in a row have their places in a row. */
        group.gradients[r] = (const pair *)step->gradient_pairs + PLACE(first + r / 4 * 4) + r % 4;
    move_group(w, step, &group, count, W2V_TILE_INPUTS, OUTPUT_PAIRS);
}

static TARGET void train_skip_gram(w2v_tiling *state, const w2v_piece *piece) {
    workspace w;
    skip_gram_step step;
    tile_rows both[2];
    per_input weights[W2V_TILE_OUTPUTS];
    uint8_t is_target[1 << TARGET_HASH_BITS] = {0};
    start_piece(&w, state, GRADIENT_BITS + state->rate_shift, 0);
    int row = (state->size + 31) / 32 * VECTORS_PER_LINE; /* This is its length in vectors. */
    int16_t *zero_row = state->scratch;
    step.spare_row = zero_row + row * WIDTH;
    step.turned = (pairs *)state->scratch + row;
    step.input_pairs = step.turned + INPUT_PAIRS * row;
    step.output_pairs = step.input_pairs + INPUT_PAIRS * row;
    for (int o = 0; o < W2V_TILE_OUTPUTS; o++) both[0].outputs[o] = both[1].outputs[o] = zero_row;
    list_rows(&both[0], piece, piece->tiles, zero_row);

    for (int t = 0; t < piece->tile_count; t++) {
        const w2v_tile *tile = step.tile = piece->tiles + t;
        step.rows = &both[t % 2];
        step.next = &both[1 - t % 2];
        list_rows(&both[1 - t % 2], piece, t + 1 < piece->tile_count ? tile + 1 : tile, zero_row);
        int outputs = step.rows->output_count;
        weigh_outputs(weights, state, piece, tile, step.rows, is_target);
        copy_rows(&step, w.columns);
        EACH_GROUP(outputs, score_outputs, &w, state, &step);
        take_gradients(&w, (shorts *)step.gradients, (shorts *)weights, outputs * PARTS);
        pair_gradients(&step);
        EACH_GROUP(outputs, move_outputs, &w, state, &step);
        EACH_GROUP((tile->count + 3) / 4 * 4, move_inputs, &w, state, &step);
        end_tile(&w, state);
    }
    end_piece(&w, state);
}
