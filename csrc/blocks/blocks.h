/* The block update: gradient steps on blocks of float32 rows, for every objective. */
#ifndef W2V_BLOCKS_H
#define W2V_BLOCKS_H

#include <stddef.h>
#include <stdint.h>

enum {
    W2V_ROW_ALIGN = 16,   /* rows are aligned to, and zero-padded to, this many floats */
    W2V_PANEL_INPUTS = 16, /* more inputs than this on one draw of noise would diverge */
    W2V_PANEL_OUTPUTS = 6, /* 2 x 6 sums and their operands fill AVX2's 16 registers */
    W2V_LOOKAHEAD = 24,   /* how far down the list of outputs rows are prefetched */
    W2V_OVERREAD = 32     /* spare entries required after each list of the outputs */
};

/* A few input rows predicting a few output rows. A row may occur more than once. */
typedef struct {
    float **inputs;        /* W2V_PANEL_INPUTS at most, unless they are averaged */
    float **outputs;       /* consecutive blocks share one list, so that it can be read ahead */
    const float *labels;   /* per output: 1 or 0 */
    const float *offsets;  /* per output: added to the dot product */
    const float *input_rates, *output_rates; /* per row: times alpha, unless it is plain SGD */
    const float *upcoming; /* an input row that a later block needs */
    int input_count, output_count;
} w2v_block;

/* One thread's settings, working memory and running totals. */
typedef struct {
    size_t size;     /* floats in a row, without the padding */
    int average;     /* CBOW: the inputs act as one row, their mean */
    int unit_inputs; /* rescale the inputs to length 1 after each block */
    float alpha;
    /* The rate of each column, laid out like a row. Plain SGD has NULL here. */
    const float *input_columns, *output_columns;
    float *scratch;  /* w2v_scratch_floats() of them, aligned like a row */
    double loss;     /* grows by the cross-entropy of every score */
    double pull;     /* grows by label - sigmoid of every score: the offsets' gradient */
    size_t label_stride; /* softmax: each input's labels are this far apart; with 0 all share */
} w2v_step;

typedef void (*w2v_update)(w2v_step *step, const w2v_block *blocks, size_t count);

/* A batch of `count` texts, each in two halves. The lists hold the first halves, and then the second
 * halves in the reverse order. */
typedef struct {
    const w2v_block *halves;   /* only the inputs and their rates are used */
    float **means, **gradients; /* working memory: a row for each half, and W2V_OVERREAD spares */
    const float *one;          /* a 1, with `count` zeros before it and W2V_OVERREAD more after */
    float temperature;
    int count;
} w2v_halves;

/* Some rows of a matrix. */
typedef struct {
    const char *rows;
    size_t stride, width;         /* in bytes, and in floats */
    const uint32_t *start, *stop; /* the rows' numbers */
    const uint32_t *end;          /* of the lists that follow, whose rows are prefetched */
} w2v_list;

typedef struct {
    const char *name;
    /* Logistic loss on every pair of an input and an output. */
    w2v_update logistic;
    /* Softmax over the outputs. The right one has the label 1, and one with the label -1 is left
     * out. Offsets are not used. */
    w2v_update softmax;
    /* Softmax of each first half over all second halves, by their cosines. */
    void (*contrastive)(w2v_step *step, const w2v_halves *batch);
    /* Adds the listed rows to a sum, in their order: the same on any kernel. Any alignment. */
    void (*add_rows)(float *sum, const w2v_list *list);
    /* Moves a row by a share of its copies' changes from `base`, which may be the row itself. */
    void (*merge_copies)(float *row, const float *base, size_t size, float *const *copies,
                         int count, float share);
} w2v_kernel;

/* `softmax_outputs` is 0 for the logistic update. */
static inline size_t w2v_scratch_floats(size_t size, size_t softmax_outputs) {
    size_t row = (size + W2V_ROW_ALIGN - 1) / W2V_ROW_ALIGN * W2V_ROW_ALIGN;
    size_t panels = (softmax_outputs + W2V_PANEL_OUTPUTS - 1) / W2V_PANEL_OUTPUTS;
    /* CBOW's mean and gradient, a copy of a panel's inputs, and the softmax's scores. */
    return (2 + W2V_PANEL_INPUTS) * row + panels * W2V_PANEL_INPUTS * 8;
}

#endif
