/* The contrastive update. Each text of a batch is divided into two halves, and each first half is
 * trained to pick its own second half from among all second halves (the InfoNCE loss).
 *
 * A half's vector is the mean of its words' rows, scaled to a fixed length. All changes are
 * computed from the rows as they were before the batch. */

INLINE float dot_product(const vec *a, const vec *b, size_t columns) {
    vec sum = {0};
    for (size_t c = 0; c < columns; c++) sum += a[c] * b[c];
    return (float)sum_elements(narrow(sum));
}

/* Sets `mean` to the mean of a half's rows, scaled to `length`, and sets `gradient` to zero. */
INLINE void embed_half(const w2v_block *half, size_t columns, float length, vec *mean,
                       vec *gradient) {
    gather_mean(half, columns, mean, gradient);
    float squared = dot_product(mean, mean, columns);
    float scale = squared > 0 ? length / sqrtf(squared) : 0;
    for (size_t c = 0; c < columns; c++) mean[c] *= scale;
}

/* Adds a half's gradient to each of the half's rows, times the row's rate. The component of the
 * gradient along `mean` is removed first, because a change of length changes no cosine. */
INLINE void move_half(const w2v_block *half, size_t columns, float length, const vec *mean,
                      vec *gradient) {
    float along = dot_product(mean, gradient, columns) / (length * length);
    for (size_t c = 0; c < columns; c++) gradient[c] -= along * mean[c];
    scatter_gradient(half, half->input_rates, columns, gradient);
}

/* Trains one batch, and adds its loss to `step`. With a learning rate of 0, no word's row is
 * written. */
static TARGET void update_contrastive(w2v_step *step, const w2v_halves *batch) {
    size_t columns = (step->size + WIDTH - 1) / WIDTH;
    const int count = batch->count;
    /* If both vectors have this length, their dot product is their cosine divided by the
     * temperature. */
    const float length = 1 / sqrtf(batch->temperature);
    totals sum = {.product = splat(1.0f)};

    for (int half = 0; half < 2 * count; half++)
        embed_half(batch->halves + half, columns, length, (vec *)batch->means[half],
                   (vec *)batch->gradients[half]);
    for (int first = 0; first < count; first += W2V_PANEL_INPUTS) {
        int inputs = count - first < W2V_PANEL_INPUTS ? count - first : W2V_PANEL_INPUTS;
        panel p = {batch->means + first, batch->gradients + first, inputs, columns,
                   (vec *)step->scratch, step->scratch, NULL, NULL, NULL};
        /* Input i reads its labels from `labels + i`. So input 0 has its 1 at the last output,
         * input 1 at the last output but one, and so on. That is why the second halves are listed
         * in reverse order. */
        const float *labels = batch->one - (count - 1) + first;
        w2v_block seconds = {.outputs = batch->means + count, .labels = labels,
                             .output_rates = labels, .output_count = count};
        softmax_block(&p, &seconds, batch->gradients + count, 1, step->alpha / length, &sum);
    }
    for (int half = 0; step->alpha && half < 2 * count; half++)
        move_half(batch->halves + half, columns, length, (vec *)batch->means[half],
                  (vec *)batch->gradients[half]);
    step->loss += sum_elements(sum.linear);
}
