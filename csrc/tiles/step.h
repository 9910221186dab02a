/* Code that skip-gram and CBOW share: computing gradients and the loss from scores, and tracking
 * the peaks. tiles.h defines the terms. In the kernel's loops, a "column" is one SIMD vector of a
 * row, which holds WIDTH values.
 *
 * Here and in the files that use this header, an argument that is declared `const int` is a
 * compile-time constant at every call. Loops over such an argument are unrolled, and arrays of that
 * length stay in registers. */
#include <string.h>

#include "tiles.h"

enum { VECTORS_PER_LINE = 32 / WIDTH };

typedef struct {
    int columns; /* A row has this many SIMD vectors. */
    /* These right shifts convert a sum of products to the fixed-point format of a score, and to the
     * format of a row. */
    int score_shift, change_shift;
    int16_t rate, offset;
    const shorts *input_columns, *output_columns;
    sums loss;
    int64_t gradient_sum;
    shorts peak, score_peak;
} workspace;

INLINE int columns_for(int size) { return (size + WIDTH - 1) / WIDTH; }

/* Prepares the workspace for a piece.
 *
 * A row's change is a sum of products of a gradient and another row. Each product is shifted right
 * by `product_shift`, and the sum by `change_shift`. The gradients must therefore have
 * product_shift + change_shift fraction bits, so that the shifted sum is in the rows' own format.
 * Each gradient is a multiple of `w->rate`, which is scaled here to give it those bits. If rows
 * have their own learning rates, gradients are computed at the top rate, and are later multiplied
 * by each row's share of the top rate. */
INLINE void start_piece(workspace *w, const w2v_tiling *state, int change_shift,
                        int product_shift) {
    w->columns = columns_for(state->size);
    w->score_shift = 2 * state->bits - W2V_SCORE_BITS;
    w->change_shift = change_shift;
    int rate_bits = change_shift + product_shift + 15 - W2V_WEIGHT_BITS;
    if (state->input_columns) rate_bits += W2V_TOP_RATE_BITS;
    w->input_columns = (const shorts *)state->input_columns;
    w->output_columns = (const shorts *)state->output_columns;
    w->offset = state->offset;
    w->rate = (((int64_t)state->rate << rate_bits >> (14 + state->rate_shift)) + 1) >> 1;
    w->loss = same_sum(0);
    w->gradient_sum = 0;
    w->peak = w->score_peak = (shorts){0};
}

INLINE int clamped(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

INLINE int largest(int so_far, shorts v) {
    for (int i = 0; i < WIDTH; i++) so_far = v[i] > so_far ? v[i] : so_far;
    return so_far;
}

INLINE void end_piece(const workspace *w, w2v_tiling *state) {
    state->peak = largest(state->peak, w->peak);
    state->score_peak = largest(state->score_peak, w->score_peak);
    if (w->rate) state->pull += w->gradient_sum * (1 << 15) / w->rate;
}

INLINE int64_t total_of(sums some) {
    int64_t total = 0;
    for (size_t i = 0; i < sizeof(sums) / sizeof(pair); i++) total += ((const pair *)&some)[i];
    return total;
}

/* Moves the tile's loss out of its 32-bit sums, before they can overflow. */
INLINE void end_tile(workspace *w, w2v_tiling *state) {
    state->loss += total_of(w->loss);
    w->loss = same_sum(0);
}

/* Returns the absolute value, but 1 too low for a negative value. This is faster than the exact
 * absolute value, and cannot overflow. */
INLINE shorts magnitude(shorts value) { return value ^ (value >> 15); }

/* Turns dot products into scores. */
INLINE shorts scores_from(const workspace *w, sums first, sums second) {
    return add_saturated(in_order(narrow(first, second, w->score_shift)), same_short(w->offset));
}

/* Returns sigmoid(-x) for x >= 0, with 15 fraction bits and an error below 0.0008. From 0 to 10,
 * the function's eighth root is approximated by a polynomial. Beyond 10, the result is 0. */
INLINE shorts sigmoid_tail(shorts x) {
    shorts y = (smaller(x, same_short(10 << W2V_SCORE_BITS)) - (5 << W2V_SCORE_BITS)) * 25;
    shorts root = multiply(y, same_short(-3588)) - 1662;
    root = multiply(root, y) + 3762;
    root = multiply(root, y) - 10901;
    root = multiply(root, y) + 17535;
    UNROLL for (int i = 0; i < 3; i++) root = multiply(root, root);
    return root;
}

/* Returns -log(1 - t) for t up to a half, with 15 fraction bits and an error below 0.0003. */
INLINE shorts minus_log_of_rest(shorts t) {
    shorts series = multiply(multiply(t, same_short(23692)) + 4437, t) + 17143;
    return t + multiply(multiply(t, t), series);
}

/* Replaces each score with its gradient, weight * learning rate * (label - sigmoid(score)), and
 * adds up the loss. A negative weight stands for the label 0, as for a noise word.
 *
 * The loss of a score is -log(1 - sigmoid(-|score|)), plus |score| if the score's sign disagrees
 * with its label. */
INLINE void take_gradients(workspace *w, shorts *scores, const shorts *weights, int count) {
    shorts rate = same_short(w->rate), peak = w->score_peak;
    sums loss = w->loss;
    for (int i = 0; i < count; i++) {
        shorts size = magnitude(scores[i]), tail = sigmoid_tail(size);
        shorts is_wrong = (scores[i] ^ weights[i]) >> 15, weight = larger(weights[i], -weights[i]);
        shorts error = tail ^ (is_wrong & INT16_MAX);
        scores[i] = multiply(multiply(error, weights[i]), rate);
        shorts linear = multiply(size & is_wrong, weight);
        shorts curved = multiply(minus_log_of_rest(tail), weight);
        loss = multiply_add(loss, linear, same_short(1 << (15 - W2V_SCORE_BITS)));
        loss = multiply_add(loss, curved, same_short(1));
        peak = larger(peak, size);
    }
    w->loss = loss;
    w->score_peak = peak;
}

/* Like `take_gradients`, but first adds an offset to each score. It also adds up the gradients,
 * from which NCE's normaliser is updated. */
INLINE void take_offset_gradients(workspace *w, shorts *scores, const shorts *weights,
                                  const shorts *offsets, int count) {
    sums total = same_sum(0);
    for (int i = 0; i < count; i++) scores[i] = add_saturated(scores[i], offsets[i]);
    take_gradients(w, scores, weights, count);
    for (int i = 0; i < count; i++) total = multiply_add(total, scores[i], same_short(1));
    w->gradient_sum += total_of(total);
}

INLINE shorts with_peak_of(shorts peak, shorts value) { return larger(peak, magnitude(value)); }

/* Adds a change to the value that is currently in memory, so that a row that occurs twice in a tile
 * gets both of its changes. */
INLINE void add_change(shorts *to, shorts change, shorts *peak) {
    shorts value = add_saturated(*to, change);
    *to = value;
    *peak = with_peak_of(*peak, value);
}

/* A noise word that equals the target is skipped. Such a match is rare, so the addresses of the
 * targets' rows are hashed into a table of flags, and one lookup rules out most noise words. */
enum { TARGET_HASH_BITS = 11 };

INLINE unsigned row_hash(const int16_t *row) {
    return (uint32_t)((uintptr_t)row >> 6) * 0x9e3779b1u >> (32 - TARGET_HASH_BITS);
}
