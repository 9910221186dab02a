/* The two matrix products of a gradient step, on a panel of up to 16 inputs and 6 outputs.
 *
 * Arguments marked `const int` are constants at every call, so their loops unroll and their
 * arrays live in registers. */
#include "blocks.h"
#include "simd.h"

enum { VECS_PER_LINE = W2V_ROW_ALIGN / WIDTH };

typedef struct {
    float *const *sources; /* the input rows that are scored */
    float *const *sinks;   /* the rows that get their gradients */
    int inputs;
    size_t columns;        /* vecs in a row */
    vec *before;           /* the sources before the step, column by column */
    const float *upcoming;
    const float *sink_rates;
    const vec *input_columns, *output_columns; /* NULL for plain SGD */
} panel;

/* Dot products of `inputs` (1 or 2) sources, from the `first` on, with each output. */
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

/* sink i += sum over j of g[i][j] * output j, and output j += sum over i of g[i][j] * source i.
 *
 * One pass over the columns serves both sides. Each row gets its change added to what is in
 * memory, never a stored copy, so a row that occurs twice gets both changes. If `scaled`, a
 * change is multiplied by the rates of its row and its column. If there are `output_sinks`, these
 * get the outputs' changes, and the outputs stay as they are. */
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
        /* Prefetches are spread over the arithmetic, or they would wait for miss buffers. A
         * row's first line goes earlier than the rest, as it may have to wait for the TLB. */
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

INLINE void update_panel(const panel *shared, float *const *output_rows, float *const *output_sinks,
                         const float *output_rates, const int outputs, const float *gradients) {
    panel p = *shared; /* The compiler knows that no store to a row changes this copy. */
    if (p.input_columns)
        move_panel(&p, output_rows, output_sinks, output_rates, outputs, gradients, 1);
    else move_panel(&p, output_rows, output_sinks, output_rates, outputs, gradients, 0);
}
