/* The matrix products of one gradient step on a panel, which has up to 16 inputs and 6 outputs. The
 * first pass over the rows computes the scores, and the second pass updates the rows. blocks.h
 * defines the terms. In the kernel's loops, a "column" is one SIMD vector of a row, which holds
 * WIDTH floats.
 *
 * Here and in the files that use this header, an argument that is declared `const int` is a
 * compile-time constant at every call. Loops over such an argument are unrolled, and arrays of that
 * length stay in registers. */
#include "blocks.h"
#include "simd.h"

enum { VECS_PER_LINE = W2V_ROW_ALIGN / WIDTH }; /* A cache line holds this many SIMD vectors. */

/* The input side of a panel, which is the same for all panels of a block. */
typedef struct {
    float *const *sources; /* These are the input rows that are scored. */
    /* The update that is computed for source i is added to the row `sinks[i]`. In skip-gram the
     * sinks are the sources themselves. If the source is a mean, as in CBOW, the sink is a row that
     * collects the mean's gradient. */
    float *const *sinks;
    int inputs;
    size_t columns; /* A row has this many SIMD vectors. */
    vec *before; /* A copy of the sources from before the step, in the layout [column][input]. */
    const float *upcoming; /* A later block needs this input row, so it is prefetched. */
    const float *sink_rates; /* These are the sinks' learning rate factors. */
    const vec *input_columns, *output_columns; /* These column rates are NULL with plain SGD. */
} panel;

/* Computes the dot products of 1 or 2 sources, starting at source `first`, with each output, and
 * stores them in `slots`. It also copies those sources to `p->before`. */
INLINE void score_some(const panel *p, int first, const int inputs, float *const *output_rows,
                       const int outputs, scores *slots) {
    vec sum[2][W2V_PANEL_OUTPUTS] = {{{0}}};
    const vec *in[2], *out[W2V_PANEL_OUTPUTS];
    UNROLL for (int i = 0; i < inputs; i++) in[i] = (const vec *)p->sources[first + i];
    UNROLL for (int j = 0; j < outputs; j++) out[j] = (const vec *)output_rows[j];
    vec *before = p->before + first;
    for (size_t c = 0; c < p->columns; c++, before += p->inputs) {
        vec u[2];
        UNROLL for (int i = 0; i < inputs; i++) before[i] = u[i] = in[i][c];
        UNROLL for (int j = 0; j < outputs; j++) {
            vec v = out[j][c];
            if (inputs > 1) IN_REGISTER(v);
            UNROLL for (int i = 0; i < inputs; i++) sum[i][j] += u[i] * v;
        }
    }
    UNROLL for (int i = 0; i < inputs; i++) sum_each(sum[i], slots + (first + i) * SCORE_VECS);
}

INLINE void score_panel(const panel *p, float *const *output_rows, const int outputs,
                        scores *slots) {
    int i = 0;
    for (; i + 2 <= p->inputs; i += 2) score_some(p, i, 2, output_rows, outputs, slots);
    if (i < p->inputs) score_some(p, i, 1, output_rows, outputs, slots);
}

/* Updates a panel's rows, where g[i][j] is the gradient for source i and output j:
 *   sink i += the sum over j of g[i][j] * output j
 *   output j += the sum over i of g[i][j] * source i
 *
 * One pass over the columns updates both the sinks and the outputs. Each change is added to the
 * value that is currently in memory, so a row that occurs twice gets both of its changes. If
 * `scaled` is set, each change is multiplied by the rates of its row and of its column. If
 * `output_sinks` is not NULL, the outputs' changes are added to those rows, and the outputs stay
 * unchanged. */
INLINE void move_panel(const panel *p, float *const *output_rows, float *const *output_sinks,
                       const float *output_rates, const int outputs,
                       const float *restrict gradients, const int scaled) {
    vec *out[W2V_PANEL_OUTPUTS], *out_sink[W2V_PANEL_OUTPUTS];
    UNROLL for (int j = 0; j < outputs; j++) {
        out[j] = (vec *)output_rows[j];
        out_sink[j] = output_sinks ? (vec *)output_sinks[j] : out[j];
    }
    const vec *before = p->before;
    for (size_t c = 0; c < p->columns; c++) {
        /* The prefetches are spread among the arithmetic, because the CPU can track only a few
         * cache misses at once. A row's first cache line is prefetched earlier than its other
         * lines, because the first access may also miss the TLB. */
        if (c % VECS_PER_LINE == 0) {
            float *const *ahead = output_rows + (c ? W2V_LOOKAHEAD / 2 : W2V_LOOKAHEAD);
            UNROLL for (int j = 0; j < outputs; j++) __builtin_prefetch((vec *)ahead[j] + c, 1);
            __builtin_prefetch((const vec *)p->upcoming + c, 1);
        }
        vec v[W2V_PANEL_OUTPUTS], change[W2V_PANEL_OUTPUTS];
        UNROLL for (int j = 0; j < outputs; j++) v[j] = out[j][c], change[j] = (vec){0};
        for (int i = 0; i < p->inputs; i++) {
            const float *g = gradients + i * SLOTS;
            vec *sink = (vec *)p->sinks[i] + c;
            vec u = *before++, moved = {0};
            if (scaled) u *= p->output_columns[c];
            UNROLL for (int j = 0; j < outputs; j++) {
                moved += g[j] * v[j];
                change[j] += g[j] * u;
            }
            if (scaled) *sink += moved * (p->input_columns[c] * p->sink_rates[i]);
            else *sink += moved;
        }
        UNROLL for (int j = 0; j < outputs; j++) {
            if (scaled) out_sink[j][c] += change[j] * output_rates[j];
            else out_sink[j][c] += change[j];
        }
    }
}

/* Calls the variant of `move_panel` for the scaled optimizer or for plain SGD. */
INLINE void update_panel(const panel *shared, float *const *output_rows, float *const *output_sinks,
                         const float *output_rates, const int outputs, const float *gradients) {
    /* The struct is copied to rule out aliasing. Otherwise the compiler would assume that a store
     * to a row might change `*shared`, and would load the fields again after each store. */
    panel p = *shared;
    if (p.input_columns)
        move_panel(&p, output_rows, output_sinks, output_rates, outputs, gradients, 1);
    else move_panel(&p, output_rows, output_sinks, output_rates, outputs, gradients, 0);
}
