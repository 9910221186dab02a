/* The block update: gradient steps on float32 rows, for every objective.
 *
 * The files in this directory use these terms:
 *   row: One word's vector in one of the model's matrices.
 *   input: The input vector of a word. In CBOW, a window's inputs are averaged.
 *   output: The output vector of a target, of a noise word, or of a node of the Huffman tree.
 *   block: The inputs of one context window, with the outputs that they are scored against.
 *   panel: A block's inputs with up to W2V_PANEL_OUTPUTS of the block's outputs. The kernel works
 *       on one panel at a time, so that the sums stay in registers.
 *   score: The dot product of an input and an output, plus any offset.
 *   rates: With the scaled optimizer, each row and each column has its own factor, by which the
 *       learning rate is multiplied. */
#ifndef W2V_BLOCKS_H
#define W2V_BLOCKS_H

#include <stddef.h>
#include <stdint.h>

enum {
    /* Rows are aligned to, and padded with zeros to, a multiple of this many floats. */
    W2V_ROW_ALIGN = 16,
    /* A panel has at most this many inputs. If one gradient step scored more inputs against the
     * same few noise words, training would diverge. */
    W2V_PANEL_INPUTS = 16,
    /* A panel has at most this many outputs. The dot products of 2 inputs with 6 outputs, and their
     * operands, fill AVX2's 16 registers. */
    W2V_PANEL_OUTPUTS = 6,
    W2V_LOOKAHEAD = 24, /* An output row is prefetched this many list entries before it is used. */
    /* Each array that has an entry for each output must be readable for this many entries past its
     * end. */
    W2V_OVERREAD = 32
};

/* One block: a few input rows that predict a few output rows. A row may occur more than once. */
typedef struct {
    float **inputs; /* There are at most W2V_PANEL_INPUTS, unless the inputs are averaged. */
    /* The outputs of consecutive blocks lie in one array, so that the kernel can prefetch the rows
     * of later blocks. */
    float **outputs;
    const float *labels; /* Each output has the label 1 or 0. */
    const float *offsets; /* Each output has an offset, which is added to its dot products. */
    /* The learning rate factor of each input and of each output. Plain SGD does not use them. */
    const float *input_rates, *output_rates;
    const float *upcoming; /* A later block needs this input row, so the kernel prefetches it. */
    int input_count, output_count;
} w2v_block;

/* One thread's settings, working memory and running totals. */
typedef struct {
    size_t size; /* A row has this many floats, not counting its padding. */
    int average; /* If set, as for CBOW, the inputs' mean is scored in place of each input. */
    int unit_inputs; /* If set, the inputs are rescaled to length 1 after each block. */
    float alpha; /* This is the learning rate. */
    /* The learning rate factor of each column of the inputs and of the outputs. Each array is laid
     * out like a row. Both are NULL with plain SGD. */
    const float *input_columns, *output_columns;
    float *scratch; /* Working memory of w2v_scratch_floats() floats, aligned like a row. */
    double loss; /* The kernel adds the cross-entropy loss of every step to this total. */
    /* The kernel adds label - sigmoid(score) of every score to this total. NCE's normaliser is
     * updated from this sum. */
    double pull;
    /* For a softmax, the labels of input i start at `labels + i * label_stride`. With a stride of
     * 0, all inputs have the same labels. */
    size_t label_stride;
} w2v_step;

typedef void (*w2v_update)(w2v_step *step, const w2v_block *blocks, size_t count);

/* A batch for the contrastive objective: `count` texts, each divided into two halves.
 *
 * The arrays list the first halves, and then the second halves in reverse order. So text i has the
 * halves i and 2 * count - 1 - i. */
typedef struct {
    /* Each half is given as a block, of which only the inputs and their rates are used. */
    const w2v_block *halves;
    /* Working memory. Each array points to one row for each half, and to W2V_OVERREAD spare
     * rows. */
    float **means, **gradients;
    /* This points to a 1 that has `count` zeros before it, and count + W2V_OVERREAD zeros after it.
     * The first half of each text needs `count` labels, of which only one is 1. Each text reads its
     * labels from a different range of this array, so that the 1 falls on the text's own second
     * half. */
    const float *one;
    float temperature; /* The softmax divides each cosine by this. */
    int count;
} w2v_halves;

/* A list of rows of a matrix, for `add_rows`. */
typedef struct {
    const char *rows; /* This is the matrix's first row. */
    size_t stride, width; /* Rows are `stride` bytes apart, and have `width` floats. */
    /* The listed rows' numbers are stored from `start` up to `stop`. */
    const uint32_t *start, *stop;
    /* Later lists follow in the same array, up to `end`. Their rows are prefetched too. */
    const uint32_t *end;
} w2v_list;

/* The functions of one instruction set. */
typedef struct {
    const char *name;
    /* Trains every pair of an input and an output with the logistic loss. */
    w2v_update logistic;
    /* Trains each input with a softmax over the block's outputs. The correct output has the label
     * 1, and an output with the label -1 is left out of the softmax. Offsets are not used. */
    w2v_update softmax;
    /* Trains each first half with a softmax over its cosines to all second halves. */
    void (*contrastive)(w2v_step *step, const w2v_halves *batch);
    /* Adds the listed rows to `sum`. The rows are added in the list's order, so every instruction
     * set gives the same result. Neither `sum` nor the rows need to be aligned. */
    void (*add_rows)(float *sum, const w2v_list *list);
    /* Adds to `row` the sum of the copies' differences from `base`, times `share`. `base` may be
     * the row itself. */
    void (*merge_copies)(float *row, const float *base, size_t size, float *const *copies,
                         int count, float share);
} w2v_kernel;

/* Returns how many floats of working memory a thread needs for rows of `size` floats.
 * `softmax_outputs` is the largest number of outputs in a softmax, or 0 for the logistic loss. */
static inline size_t w2v_scratch_floats(size_t size, size_t softmax_outputs) {
    size_t row = (size + W2V_ROW_ALIGN - 1) / W2V_ROW_ALIGN * W2V_ROW_ALIGN;
    size_t panels = (softmax_outputs + W2V_PANEL_OUTPUTS - 1) / W2V_PANEL_OUTPUTS;
    /* The memory holds CBOW's mean and its gradient, a copy of a panel's inputs, and all the scores
     * of a softmax. */
    return (2 + W2V_PANEL_INPUTS) * row + panels * W2V_PANEL_INPUTS * 8;
}

#endif
