/* Operations on a block's input rows, before and after the block's panels are trained. */

/* Calls a function on each strip of a row. A strip is up to 8 consecutive SIMD vectors, which stay
 * in registers while the function loops over the rows. */
#define EACH_STRIP(function, ...)                                        \
    do {                                                                 \
        size_t c = 0;                                                    \
        for (; c + 8 <= columns; c += 8) function(__VA_ARGS__, c, 8);    \
        switch (columns - c) {                                           \
        case 1: function(__VA_ARGS__, c, 1); break;                      \
        case 2: function(__VA_ARGS__, c, 2); break;                      \
        case 3: function(__VA_ARGS__, c, 3); break;                      \
        case 4: function(__VA_ARGS__, c, 4); break;                      \
        case 5: function(__VA_ARGS__, c, 5); break;                      \
        case 6: function(__VA_ARGS__, c, 6); break;                      \
        case 7: function(__VA_ARGS__, c, 7); break;                      \
        }                                                                \
    } while (0)

INLINE void gather_strip(float *const *rows, int count, vec *mean, vec *gradient, size_t c,
                         const int width) {
    vec sum[8] = {{0}};
    for (int i = 0; i < count; i++) {
        const vec *row = (const vec *)rows[i] + c;
        UNROLL for (int k = 0; k < width; k++) sum[k] += row[k];
    }
    float share = 1.0f / count;
    UNROLL for (int k = 0; k < width; k++) mean[c + k] = sum[k] * share, gradient[c + k] = (vec){0};
}

INLINE void scatter_strip(float *const *rows, const float *rates, int count, const vec *gradient,
                          size_t c, const int width) {
    vec change[8];
    UNROLL for (int k = 0; k < width; k++) change[k] = gradient[c + k];
    for (int i = 0; i < count; i++) {
        vec *row = (vec *)rows[i] + c;
        float rate = rates ? rates[i] : 1;
        UNROLL for (int k = 0; k < width; k++) row[k] += rate * change[k];
    }
}

/* Sets `mean` to the mean of the block's inputs, which is CBOW's hidden layer, and sets `gradient`
 * to zero. */
INLINE void gather_mean(const w2v_block *block, size_t columns, vec *mean, vec *gradient) {
    EACH_STRIP(gather_strip, block->inputs, block->input_count, mean, gradient);
}

/* Adds the gradient to each input, times the input's rate if `rates` is not NULL. As in the
 * original word2vec, the gradient is not divided by the number of inputs. */
INLINE void scatter_gradient(const w2v_block *block, const float *rates, size_t columns,
                             const vec *gradient) {
    EACH_STRIP(scatter_strip, block->inputs, rates, block->input_count, gradient);
}

/* Scales each of the block's inputs to length 1. A row of zeros stays as it is. */
INLINE void rescale_inputs(const w2v_block *block, size_t columns) {
    for (int i = 0; i < block->input_count; i++) {
        vec *row = (vec *)block->inputs[i], squares = {0};
        for (size_t c = 0; c < columns; c++) squares += row[c] * row[c];
        float length = sqrtf((float)sum_elements(narrow(squares)));
        float scale = length > 0 ? 1.0f / length : 1.0f;
        for (size_t c = 0; c < columns; c++) row[c] *= scale;
    }
}
