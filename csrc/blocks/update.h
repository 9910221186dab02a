/* The block update, which is written once and compiled for each instruction set. blocks.h defines
 * the terms.
 *
 * A block's outputs are taken six at a time, and each group forms a panel with the block's inputs.
 * With the logistic loss, each panel is one exact gradient step: all of its scores and changes are
 * computed from the values before that step. */
#include <math.h>

#include "panel.h"

/* Running totals of the loss and of the gradients.
 *
 * The margin m of a score z is z for the label 1, and -z for the label 0. The score's logistic loss
 * is max(-m, 0) + log(1 + exp(-|z|)). `linear` adds up the terms max(-m, 0). `product` multiplies
 * the factors 1 + exp(-|z|), so that thousands of scores need only one logarithm. `pull` adds up
 * label - sigmoid(z). A softmax adds its whole loss to `linear`. */
typedef struct {
    scores linear, product, pull;
    /* The product's binary exponent is moved here, so that the product cannot overflow. */
    bits exponent;
} totals;

/* Replaces each score z with its gradient, alpha * (label - sigmoid(z)), and adds to the totals. */
INLINE void logistic_gradients(scores *slots, int inputs, const float *labels,
                               const float *offsets, const int outputs, float alpha, totals *sum) {
    for (int part = 0; part * SCORE_WIDTH < outputs; part++) {
        bits used = first_slots(outputs, part);
        scores label = ((const loose_scores *)labels)[part];
        scores offset = ((const loose_scores *)offsets)[part];
        scores sign = only(used, 2.0f * label - 1.0f);
        for (int i = 0; i < inputs; i++) {
            scores *slot = slots + i * SCORE_VECS + part;
            scores z = *slot + offset, margin = z * sign;
            scores small = exp_of_negative((scores)((bits)z | INT32_MIN));
            /* A NaN counts as wrong too, so that the NaN shows up in the loss. */
            bits wrong = ~(margin >= 0.0f);
            scores error = choose(wrong, sign, sign * small) / (1.0f + small);
            *slot = alpha * error;
            sum->pull += error;
            sum->linear -= only(wrong, margin);
            sum->product += sum->product * only(used, small);
        }
    }
    sum->exponent += ((bits)sum->product >> 23) - 127;
    sum->product = (scores)(((bits)sum->product & 0x007fffff) | 0x3f800000);
}

INLINE void logistic_panel(const panel *p, const w2v_block *block, int first, const int outputs,
                          float alpha, totals *sum) {
    scores slots[W2V_PANEL_INPUTS * SCORE_VECS];
    score_panel(p, block->outputs + first, outputs, slots);
    logistic_gradients(slots, p->inputs, block->labels + first, block->offsets + first, outputs,
                       alpha, sum);
    update_panel(p, block->outputs + first, NULL, block->output_rates + first, outputs,
                 (const float *)slots);
}

INLINE void logistic_block(const panel *p, const w2v_block *block, float alpha, totals *sum) {
    for (int first = 0; first < block->output_count; first += W2V_PANEL_OUTPUTS) {
        switch (block->output_count - first) {
        case 1: logistic_panel(p, block, first, 1, alpha, sum); break;
        case 2: logistic_panel(p, block, first, 2, alpha, sum); break;
        case 3: logistic_panel(p, block, first, 3, alpha, sum); break;
        case 4: logistic_panel(p, block, first, 4, alpha, sum); break;
        case 5: logistic_panel(p, block, first, 5, alpha, sum); break;
        default: logistic_panel(p, block, first, 6, alpha, sum);
        }
    }
}

/* Replaces one input's scores with their gradients, alpha * (label - softmax), and adds up the
 * loss. The input's scores for consecutive panels are `stride` vectors apart. */
INLINE void softmax_gradients(scores *slots, size_t stride, const w2v_block *block,
                              const float *labels, float alpha, totals *sum) {
#define EACH_SCORE_VECTOR(statement)                                                            \
    for (int first = 0; first < block->output_count; first += W2V_PANEL_OUTPUTS)                 \
        for (int part = 0; part < SCORE_VECS; part++) {                                         \
            int left = block->output_count - first;                                             \
            bits used = first_slots(left < W2V_PANEL_OUTPUTS ? left : W2V_PANEL_OUTPUTS, part);   \
            scores *s = slots + first / W2V_PANEL_OUTPUTS * stride + part;                       \
            scores label = ((const loose_scores *)(labels + first))[part];                      \
            used &= label >= 0.0f;                                                              \
            label = only(used, label);                                                          \
            statement;                                                                          \
        }
    scores highest = splat(-INFINITY), mass = {0};
    EACH_SCORE_VECTOR(highest = choose(used & (*s > highest), *s, highest))
    float top = highest[0];
    for (int element = 1; element < SCORE_WIDTH; element++) top = fmaxf(top, highest[element]);
    EACH_SCORE_VECTOR(sum->linear += label * (top - *s);
                      mass += *s = only(used, exp_of_negative(*s - top)))
    float total = (float)sum_elements(mass);
    sum->linear[0] += logf(total);
    EACH_SCORE_VECTOR(*s = alpha * (label - *s / total))
#undef EACH_SCORE_VECTOR
}

/* Trains one block with a softmax. No gradient is known until all scores are, so one loop over the
 * panels computes the scores, and a second loop updates the rows.
 *
 * If the last panel has fewer than six outputs, it is filled up with repeats of the first output,
 * whose gradients are zero. So `output_sinks`, unless it is NULL, needs spare rows for those
 * repeats. */
INLINE void softmax_block(const panel *p, const w2v_block *block, float *const *output_sinks,
                          size_t label_stride, float alpha, totals *sum) {
    scores *slots = (scores *)(p->before + W2V_PANEL_INPUTS * p->columns);
    size_t stride = (size_t)p->inputs * SCORE_VECS;
    int whole = block->output_count / W2V_PANEL_OUTPUTS * W2V_PANEL_OUTPUTS;
    float *last[W2V_PANEL_OUTPUTS + W2V_LOOKAHEAD];
    for (int j = 0; j < W2V_PANEL_OUTPUTS + W2V_LOOKAHEAD; j++)
        last[j] = block->outputs[whole + j < block->output_count ? whole + j : 0];

    for (int first = 0; first < block->output_count; first += W2V_PANEL_OUTPUTS)
        score_panel(p, first < whole ? block->outputs + first : last, W2V_PANEL_OUTPUTS,
                   slots + first / W2V_PANEL_OUTPUTS * stride);
    for (int i = 0; i < p->inputs; i++)
        softmax_gradients(slots + i * SCORE_VECS, stride, block, block->labels + i * label_stride,
                          alpha, sum);
    for (int first = 0; first < block->output_count; first += W2V_PANEL_OUTPUTS)
        update_panel(p, first < whole ? block->outputs + first : last,
                     output_sinks ? output_sinks + first : NULL, block->output_rates + first,
                     W2V_PANEL_OUTPUTS,
                     (const float *)(slots + first / W2V_PANEL_OUTPUTS * stride));
}

#include "rows.h"
#include "sums.h"
#include "contrastive.h"

/* Trains the blocks in order, and adds their loss and pull to `step`. */
INLINE void update_blocks(w2v_step *step, const w2v_block *blocks, size_t count,
                          const int average, const int softmax) {
    size_t columns = (step->size + WIDTH - 1) / WIDTH;
    float *mean = step->scratch, *gradient = mean + columns * WIDTH;
    vec *before = (vec *)gradient + columns;
    const float alpha = step->alpha, one = 1;
    totals sum = {.product = splat(1.0f)};

    for (const w2v_block *block = blocks; block < blocks + count; block++) {
        panel p = {block->inputs, block->inputs, block->input_count, columns, before,
                   block->upcoming, block->input_rates, (const vec *)step->input_columns,
                   (const vec *)step->output_columns};
        if (average) {
            p.sources = &mean, p.sinks = &gradient, p.sink_rates = &one, p.inputs = 1;
            gather_mean(block, columns, (vec *)mean, (vec *)gradient);
        }
        if (softmax) softmax_block(&p, block, NULL, step->label_stride, alpha, &sum);
        else logistic_block(&p, block, alpha, &sum);
        const float *rates = p.input_columns ? block->input_rates : NULL;
        if (average) scatter_gradient(block, rates, columns, (vec *)gradient);
        if (step->unit_inputs) rescale_inputs(block, columns);
    }

    step->pull += sum_elements(sum.pull);
    step->loss += sum_elements(sum.linear);
    for (int element = 0; element < SCORE_WIDTH; element++)
        step->loss += log(sum.product[element]) + sum.exponent[element] * 0.6931471805599453;
}

static TARGET void update_logistic(w2v_step *step, const w2v_block *blocks, size_t count) {
    if (step->average) update_blocks(step, blocks, count, 1, 0);
    else update_blocks(step, blocks, count, 0, 0);
}

static TARGET void update_softmax(w2v_step *step, const w2v_block *blocks, size_t count) {
    update_blocks(step, blocks, count, step->average, 1);
}

/* The members of a w2v_kernel after its name. */
#define KERNEL_FUNCTIONS update_logistic, update_softmax, update_contrastive, add_rows, merge_copies
