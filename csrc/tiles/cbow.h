/* CBOW on tiles. A tile has 8 windows that lie far apart. The mean of each window is scored against
 * the window's own target, and against one shared draw of noise words. With hierarchical softmax,
 * the mean is scored against the nodes on the target's path. tiles.h defines the terms.
 *
 * A window has few outputs, so its mean and its change stay in registers during the loop over the
 * outputs. Rows are processed in strips of up to 8 SIMD vectors for that purpose.
 *
 * The windows of a piece are divided into 8 runs, and a tile takes one window from each run. A
 * window is "begun" when it is scored, and "finished" when its target and inputs are updated. Each
 * window is finished just before the next window of its run is begun, because the two windows share
 * most of their rows, which are then still in the CPU cache. */

enum {
    /* While changes are added up, they have max(rate_shift - CHANGE_BITS, 0) more fraction bits
     * than the rows. The largest product is a row value just below 2^14 times the gradient of a
     * score whose error is 1. A 16-bit sum can then take 16 such products without overflow, or 4 at
     * the top rate. */
    CHANGE_BITS = 3,
    WINDOWS = W2V_TILE_WINDOWS,
    /* A window may have W2V_TILE_OUTPUTS noise words, and a path of as many nodes. */
    MOST_SCORES = 2 * W2V_TILE_OUTPUTS,
    SUMMED_COLUMNS = 4 /* The 32-bit sums of this many columns fit in the registers. */
};

typedef struct {
    int16_t *const *start, *const *centre, *const *stop; /* These point into the input rows. */
    int16_t *target;
    const int16_t *rates; /* These are the learning rates of the input rows, from `start` on. */
    int16_t target_rate;
    int position;
    /* The target's path is the `nodes` rows of `piece->outputs` from the index `first_node` on. */
    int first_node, nodes;
} window;

/* One number for each output of each window. The noise words come first, then the target, and then
 * the nodes. Hierarchical softmax alone has only the nodes. */
typedef union {
    shorts vectors[MOST_SCORES * WINDOWS / WIDTH];
    int16_t of[MOST_SCORES][WINDOWS];
} per_score;

/* What a tile's windows have in common. */
typedef struct {
    const w2v_piece *piece;
    int noise;
    /* `noise_rows` has copies of the noise words' rows, so that all changes are computed from the
     * same values. `noise_pairs` has the same data with every two rows interleaved, in the layout
     * [pair of noise words][column][half]. step.h defines a column, and ops.h defines the two
     * halves that `interleave` returns. */
    shorts *noise_rows, *noise_pairs;
    /* `start` is the initial value of a sum of changes. With plain SGD, it is the dither. With the
     * scaled optimizer, it is 0 and the dither is added last, because multiplying by a row's rate
     * would shrink the dither. */
    shorts dither, start;
    per_score gradients;
    int16_t gradient_pairs[W2V_TILE_OUTPUTS / 2][WINDOWS][2];
} cbow_step;

/* Calls a function on strips of up to 8 columns. */
#define EACH_STRIP(columns, function, ...)                               \
    do {                                                                 \
        switch ((columns) % 8) {                                         \
        case 1: function(__VA_ARGS__, 0, 1); break;                      \
        case 2: function(__VA_ARGS__, 0, 2); break;                      \
        case 3: function(__VA_ARGS__, 0, 3); break;                      \
        case 4: function(__VA_ARGS__, 0, 4); break;                      \
        case 5: function(__VA_ARGS__, 0, 5); break;                      \
        case 6: function(__VA_ARGS__, 0, 6); break;                      \
        case 7: function(__VA_ARGS__, 0, 7); break;                      \
        }                                                                \
        for (int c = (columns) % 8; c < (columns); c += 8) function(__VA_ARGS__, c, 8); \
    } while (0)

/* Returns a pointer to column c of a row. Without the compiler barrier, gcc keeps each column's
 * offset in a register, and runs out of registers. */
INLINE shorts *strip_of(const void *row, int c) {
    shorts *strip = (shorts *)row + c;
    __asm__("" : "+r"(strip));
    return strip;
}

#define EACH_COLUMN UNROLL for (int k = 0; k < width; k++)

INLINE void prefetch_strip(const int16_t *row, int c, const int width) {
    UNROLL for (int k = 0; k < width; k += VECTORS_PER_LINE)
        __builtin_prefetch((const shorts *)row + c + k, 1);
}

INLINE void score_strip(sums *score, const shorts *sum, const shorts *output, int c,
                        const int width) {
    sums total = c ? *score : same_sum(0); /* The first strip starts the sum. */
    output = strip_of(output, c);
    EACH_COLUMN total = multiply_add(total, sum[k], output[k]);
    *score = total;
}

/* Computes the mean of a window's inputs, and the mean's dot products with the outputs. The mean is
 * stored for the update of the outputs, so the stored copy is multiplied by the outputs' column
 * rates. */
INLINE void begin_strip(const workspace *w, const cbow_step *step, window around, shorts share,
                        shorts *mean, sums *scores, const int16_t *upcoming,
                        const int has_tree, int c, const int width) {
    shorts sum[8] = {{0}};
    prefetch_strip(upcoming, c, width);
    for (int16_t *const *row = around.start; row < around.stop - 1; row++) {
        const shorts *values = strip_of(row[row >= around.centre], c);
        EACH_COLUMN sum[k] = add_saturated(sum[k], multiply(values[k], share));
    }
    mean = strip_of(mean, c);
    if (w->output_columns) EACH_COLUMN mean[k] = multiply(sum[k], w->output_columns[c + k]);
    else EACH_COLUMN mean[k] = sum[k];
    int noise = step->noise, columns = w->columns;
    const shorts *output = step->noise_rows;
    for (int n = 0; n < noise; n++, output += columns, scores += WINDOWS)
        score_strip(scores, sum, output, c, width);
    if (!has_tree || noise) score_strip(scores, sum, (const shorts *)around.target, c, width);
    if (!has_tree) return;
    int16_t *const *nodes = step->piece->outputs + around.first_node;
    scores += (noise > 0) * WINDOWS;
    for (int n = 0; n < around.nodes; n++, scores += WINDOWS)
        score_strip(scores, sum, (const shorts *)nodes[n], c, width);
}

/* Adds the noise rows times their gradients to a window's change, and rounds only the sum. A single
 * product is often smaller than the last bit. If all such products were rounded to zero, the inputs
 * would drift. */
INLINE void add_noise(shorts *change, const workspace *w, const cbow_step *step, int input, int c,
                      const int width) {
    UNROLL for (int first = 0; first < width; first += SUMMED_COLUMNS) {
        const int count = width - first < SUMMED_COLUMNS ? width - first : SUMMED_COLUMNS;
        const shorts *values = strip_of(step->noise_pairs, 2 * (c + first));
        const pair *gradients = (const pair *)step->gradient_pairs[0][input];
        const pair *stop = gradients + (step->noise + 1) / 2 * WINDOWS;
        sums total[2 * SUMMED_COLUMNS];
        UNROLL for (int k = 0; k < 2 * count; k++) total[k] = same_sum(1 << 14);
        for (; gradients < stop; gradients += WINDOWS, values += 2 * w->columns)
            UNROLL for (int k = 0; k < 2 * count; k++)
                total[k] = multiply_add(total[k], values[k], same_pair(*gradients));
        UNROLL for (int k = 0; k < count; k++)
            change[first + k] =
                add_saturated(change[first + k], narrow(total[2 * k], total[2 * k + 1], 15));
    }
}

/* Multiplies a change by a row's rate, and then adds the dither. */
INLINE shorts at_rate(shorts change, shorts rate, shorts dither) {
    return add_saturated(dither, multiply(change, rate));
}

INLINE void move_output(workspace *w, const cbow_step *step, shorts *row, shorts *change,
                        int16_t rate, const int width) {
    shorts peak = w->peak;
    int shift = w->change_shift;
    if (w->output_columns)
        EACH_COLUMN change[k] = at_rate(change[k], same_short(rate), step->dither);
    EACH_COLUMN add_change(row + k, change[k] >> shift, &peak);
    w->peak = peak;
}

/* Every input gets the mean's whole change, undivided, as in the original word2vec. */
INLINE void move_window(const workspace *w, const cbow_step *step, window around, shorts *change,
                        uintptr_t first_free, int c, const int scaled, const int width) {
    int shift = w->change_shift;
    shorts dither = step->dither;
    EACH_COLUMN change[k] =
        scaled ? multiply(change[k], w->input_columns[c + k]) : change[k] >> shift;
    for (int i = 0; i < around.stop - around.start - 1; i++) {
        int at = i + (around.start + i >= around.centre);
        shorts *values = strip_of(around.start[at], c), rate = same_short(around.rates[at]);
        if ((uintptr_t)values < first_free) continue;
        EACH_COLUMN {
            shorts own = scaled ? at_rate(change[k], rate, dither) >> shift : change[k];
            values[k] = add_saturated(values[k], own);
        }
    }
}

/* Updates the nodes on a window's path, and adds each node times its gradient to the window's
 * change. */
INLINE void move_path(workspace *w, const cbow_step *step, window around, int input,
                      const shorts *mean, shorts *change, int c, const int width) {
    const w2v_piece *piece = step->piece;
    const int16_t *gradient = &step->gradients.of[step->noise + (step->noise > 0)][input];
    for (int at = around.first_node; at < around.first_node + around.nodes; at++) {
        shorts of_node[8], *node = strip_of(piece->outputs[at], c), own = same_short(*gradient);
        EACH_COLUMN change[k] = add_saturated(change[k], multiply(node[k], own));
        EACH_COLUMN of_node[k] = add_saturated(step->start, multiply(mean[k], own));
        move_output(w, step, node, of_node, piece->output_rates[at], width);
        gradient += WINDOWS;
    }
}

/* Updates a window's target and inputs. A token's input row is updated by every window that it is
 * in. To save time, the row is checked for large values only once, when the token is the centre. */
INLINE void finish_strip(workspace *w, const w2v_tiling *state, const cbow_step *step,
                         window around, int input, const shorts *mean, const int16_t *upcoming,
                         const int has_tree, int c, const int width) {
    shorts change[8], of_target[8], *target = strip_of(around.target, c);
    shorts own = same_short(step->gradients.of[step->noise][input]);
    mean = strip_of(mean, c);
    EACH_COLUMN change[k] = step->start;
    if (!has_tree || step->noise) {
        prefetch_strip(upcoming, c, width);
        EACH_COLUMN change[k] = add_saturated(change[k], multiply(target[k], own));
        EACH_COLUMN of_target[k] = add_saturated(step->start, multiply(mean[k], own));
        if ((uintptr_t)target >= state->first_free_output)
            move_output(w, step, target, of_target, around.target_rate, width);
        add_noise(change, w, step, input, c, width);
    }
    if (has_tree) move_path(w, step, around, input, mean, change, c, width);
    if (w->input_columns)
        move_window(w, step, around, change, state->first_free_input, c, 1, width);
    else move_window(w, step, around, change, state->first_free_input, c, 0, width);
    shorts peak = w->peak, *centre = strip_of(*around.centre, c);
    EACH_COLUMN peak = with_peak_of(peak, centre[k]);
    w->peak = peak;
}

INLINE void move_noise_strip(workspace *w, const cbow_step *step, const int16_t *gradients,
                             const shorts *means, int count, shorts *row, int16_t rate,
                             const int16_t *upcoming, int c, const int width) {
    shorts change[8];
    int columns = w->columns;
    prefetch_strip(upcoming, c, width);
    EACH_COLUMN change[k] = step->start;
    means = strip_of(means, c);
    for (int i = 0; i < count; i++, means += columns) {
        shorts gradient = same_short(gradients[i]);
        EACH_COLUMN change[k] = add_saturated(change[k], multiply(means[k], gradient));
    }
    move_output(w, step, strip_of(row, c), change, rate, width);
}

/* Sets the weight 1 for the targets and -1 for the noise words. With `skips_target`, a noise word
 * gets the weight 0 in any window whose target is that same word. */
APART void weigh_outputs_of(per_score *weights, const w2v_tile *tile, int16_t *const *noise,
                            const window *windows, uint8_t *is_target, int skips_target) {
    int16_t as_target[WINDOWS], as_noise[WINDOWS];
    for (int i = 0; i < WINDOWS; i++) {
        as_target[i] = i < tile->count ? 1 << W2V_WEIGHT_BITS : 0;
        as_noise[i] = -as_target[i];
    }
    for (int i = 0; i < tile->count; i++) is_target[row_hash(windows[i].target)] = skips_target;
    for (int n = 0; n < tile->noise; n++) {
        memcpy(weights->of[n], as_noise, sizeof as_noise);
        if (is_target[row_hash(noise[n])])
            for (int i = 0; i < tile->count; i++)
                if (windows[i].target == noise[n]) weights->of[n][i] = 0;
    }
    memcpy(weights->of[tile->noise], as_target, sizeof as_target);
    for (int i = 0; i < tile->count; i++) is_target[row_hash(windows[i].target)] = 0;
}

/* Uses each node's label, 1 or -1, as its weight. Returns the number of outputs of the window that
 * has the longest path. */
APART int weigh_paths(per_score *weights, const w2v_piece *piece, const w2v_tile *tile,
                      const window *windows) {
    int first = tile->noise + (tile->noise > 0), longest = 0;
    for (int i = 0; i < tile->count; i++)
        longest = windows[i].nodes > longest ? windows[i].nodes : longest;
    memset(weights->of[first], 0, (longest + 3) * sizeof weights->of[0]);
    for (int i = 0; i < tile->count; i++)
        for (int n = 0; n < windows[i].nodes; n++)
            weights->of[first + n][i] =
                piece->labels[windows[i].first_node + n] * (1 << W2V_WEIGHT_BITS);
    return first + longest;
}

INLINE void prefetch_path(const w2v_piece *piece, int position, int columns) {
    for (int at = piece->paths[position]; at < piece->paths[position + 1]; at++)
        for (int c = 0; c < columns; c += VECTORS_PER_LINE)
            __builtin_prefetch((const shorts *)piece->outputs[at] + c, 1);
}

APART void start_step(const workspace *w, cbow_step *step, const w2v_tile *tile,
                      int16_t *const *noise) {
    step->noise = tile->noise;
    step->dither = same_short(tile->dither >> (W2V_DITHER_BITS - w->change_shift));
    step->start = w->input_columns ? (shorts){0} : step->dither;
    int columns = w->columns;
    shorts *rows = step->noise_rows, *pairs = step->noise_pairs;
    for (int n = 0; n < tile->noise; n += 2, rows += 2 * columns) {
        const shorts *first = (const shorts *)noise[n];
        const shorts *second = (const shorts *)noise[n + (n + 1 < tile->noise)];
        /* If the number of rows is odd, the last row is paired with zeros. */
        shorts keep = same_short(n + 1 < tile->noise ? -1 : 0);
        for (int c = 0; c < columns; c++) {
            shorts a = rows[c] = first[c], b = rows[columns + c] = second[c] & keep;
            *pairs++ = interleave(a, b, 0);
            *pairs++ = interleave(a, b, 1);
        }
    }
}

/* Turns the windows' dot products into gradients. */
APART void end_scoring(workspace *w, cbow_step *step, const w2v_tile *tile, const window *windows,
                       const sums *scores, const per_score *weights, int outputs) {
    int vectors = (outputs * WINDOWS + WIDTH - 1) / WIDTH;
    for (int i = 0; i < vectors; i++)
        step->gradients.vectors[i] =
            scores_from(w, add_up(scores + i * WIDTH), add_up(scores + i * WIDTH + HALF));
    if (step->piece->offsets) { /* Only the noise words and the target have offsets. */
        const int16_t *listed = step->piece->offsets;
        per_score offsets;
        memset(&offsets, 0, vectors * sizeof(shorts));
        for (int n = 0; n < step->noise; n++)
            for (int i = 0; i < WINDOWS; i++) offsets.of[n][i] = listed[tile->first_noise + n];
        for (int i = 0; i < tile->count; i++)
            offsets.of[step->noise][i] = listed[windows[i].position];
        take_offset_gradients(w, step->gradients.vectors, weights->vectors, offsets.vectors,
                              vectors);
    } else {
        take_gradients(w, step->gradients.vectors, weights->vectors, vectors);
    }
    for (int k = 0; k < (step->noise + 1) / 2; k++)
        for (int i = 0; i < WINDOWS; i++) {
            step->gradient_pairs[k][i][0] = step->gradients.of[2 * k][i];
            step->gradient_pairs[k][i][1] = step->gradients.of[2 * k + 1][i];
        }
}

INLINE void train_windows(w2v_tiling *state, const w2v_piece *piece, int columns,
                          const int has_tree) {
    workspace w;
    cbow_step steps[2];
    window windows[WINDOWS];
    per_score weights = {{{0}}};
    sums scores[MOST_SCORES * WINDOWS];
    uint8_t is_target[1 << TARGET_HASH_BITS] = {0};
    int16_t shares[2 * W2V_WIDEST_WINDOW + 1] = {0, INT16_MAX};
    start_piece(&w, state, clamped(state->rate_shift - CHANGE_BITS, 0, state->rate_shift), 15);
    w.columns = columns;
    int noise_count = piece->tiles->noise, unfinished = 0;
    shorts *means = state->scratch;
    int noise_vectors = (noise_count + 1) / 2 * 2 * columns;
    steps[0].piece = steps[1].piece = piece;
    steps[0].noise_rows = steps[1].noise_rows = means + WINDOWS * columns;
    steps[0].noise_pairs = steps[0].noise_rows + noise_vectors;
    steps[1].noise_pairs = steps[0].noise_pairs + noise_vectors;
    for (int n = 2; n <= 2 * state->window; n++) shares[n] = ((1 << 15) + n / 2) / n;
    /* The SIMD vectors of scores extend past a window's last output, so those extra entries must be
     * initialised. */
    memset(scores, 0, (has_tree ? MOST_SCORES : noise_count + 4) * WINDOWS * sizeof(sums));

    /* One extra iteration finishes the windows of the last tile. */
    for (int t = 0; t <= piece->tile_count; t++) {
        int is_over = t == piece->tile_count;
        const w2v_tile *tile = piece->tiles + t - is_over;
        cbow_step *step = &steps[t % 2], *previous = &steps[1 - t % 2];
        int16_t *const *noise = piece->outputs + tile->first_noise;
        int count = is_over ? 0 : tile->count;
        start_step(&w, step, tile, noise);
        for (int i = 0; i < count || i < unfinished; i++) {
            const int *centre = piece->centres + tile->first + (i < count ? i * tile->step : 0);
            shorts *mean = means + i * columns;
            if (i < unfinished)
                EACH_STRIP(columns, finish_strip, &w, state, previous, windows[i], i, mean,
                           piece->outputs[centre[2]], has_tree);
            if (i >= count) continue;
            int before = clamped(piece->before[*centre], 0, tile->radius);
            int after = clamped(piece->after[*centre], 0, tile->radius);
            int16_t *const *middle = piece->inputs + *centre;
            int16_t *target = piece->outputs[*centre];
            windows[i] = (window){middle - before, middle, middle + after + 1, target,
                                  piece->input_rates + *centre - before,
                                  piece->output_rates[*centre], *centre, 0, 0};
            if (has_tree) {
                windows[i].first_node = piece->paths[*centre];
                windows[i].nodes = piece->paths[*centre + 1] - piece->paths[*centre];
                prefetch_path(piece, centre[1], columns);
            }
            shorts share = same_short(shares[before + after]);
            EACH_STRIP(columns, begin_strip, &w, step, windows[i], share, mean, scores + i,
                       piece->inputs[centre[state->window + 1]], has_tree);
        }
        if (is_over) break;
        unfinished = count;

        weigh_outputs_of(&weights, tile, noise, windows, is_target, !state->target_may_be_noise);
        int outputs = has_tree ? weigh_paths(&weights, piece, tile, windows) : noise_count + 1;
        end_scoring(&w, step, tile, windows, scores, &weights, outputs);
        int16_t *const *upcoming = t + 2 < piece->tile_count ? noise + 2 * noise_count : noise;
        for (int n = 0; n < noise_count; n++)
            if ((uintptr_t)noise[n] >= state->first_free_output)
                EACH_STRIP(columns, move_noise_strip, &w, step, step->gradients.of[n], means, count,
                           (shorts *)noise[n], piece->output_rates[tile->first_noise + n],
                           upcoming[n]);
        end_tile(&w, state);
    }
    end_piece(&w, state);
}

/* The code is 7 % faster if the length of a row is a compile-time constant, so the function is
 * compiled separately for common vector sizes. */
static TARGET void train_cbow(w2v_tiling *state, const w2v_piece *piece) {
    int columns = columns_for(state->size);
    if (piece->paths) train_windows(state, piece, columns, 1);
    else if (columns == columns_for(64)) train_windows(state, piece, columns_for(64), 0);
    else if (columns == columns_for(100)) train_windows(state, piece, columns_for(100), 0);
    else train_windows(state, piece, columns, 0);
}
