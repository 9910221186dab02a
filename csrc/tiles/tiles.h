/* The tile update: one gradient step of a logistic loss on many windows at once, in 16-bit fixed
 * point. All arithmetic is on integers, so every instruction set gives the same result.
 *
 * The files in this directory use these terms:
 *   tile: The windows that are trained in one step, and that share one draw of noise words.
 *   piece: A part of the corpus that one call of the kernel trains, as a list of tiles.
 *   input: The input vector of a word. In CBOW, a window's inputs are averaged.
 *   output: The output vector of a target, of a noise word, or of a node of the Huffman tree.
 *   centre: The word in the middle of a window.
 *   score: The dot product of an input and an output, plus any offset.
 *   peak: The largest magnitude among some values. The caller watches it to prevent overflow.
 *   dither: A random number that is added before a right shift, so that rounding is unbiased.
 *   rates: With the scaled optimizer, each row and each column has its own learning rate. The top
 *       rate is the highest that a row can have: 2^W2V_TOP_RATE_BITS times the learning rate.
 *
 * The kernel does not know the objective. An objective only lists the outputs, and gives each
 * output a label, a weight and an offset. */
#ifndef W2V_TILES_H
#define W2V_TILES_H

#include <stddef.h>
#include <stdint.h>

enum {
    W2V_TILE_INPUTS = 16,  /* A tile of skip-gram has this many inputs. */
    W2V_TILE_WINDOWS = 8,  /* A tile of CBOW has this many windows. Their rows fit in the cache. */
    /* An input is scored against at most this many targets, noise words and nodes. */
    W2V_TILE_OUTPUTS = 64,
    W2V_WIDEST_WINDOW = 64,
    W2V_SCORE_BITS = 8,   /* A score has this many fraction bits. */
    W2V_WEIGHT_BITS = 14, /* The weight of a pair, and the loss, have this many fraction bits. */
    W2V_AXIS_BITS = 14,   /* The entries of a rotation matrix have this many fraction bits. */
    W2V_DITHER_BITS = 30,
    W2V_TOP_RATE_BITS = 2 /* A row's rate is below 2^W2V_TOP_RATE_BITS times the learning rate. */
};

/* One tile, which is one gradient step. Its indices refer to the arrays of its `w2v_piece`. */
typedef struct {
    /* In skip-gram, the inputs are the `count` consecutive words from `first` on. In CBOW, the
     * inputs are the `count` windows around `centres[first + i * step]`, which lie far apart. */
    int first, count, step;
    /* In skip-gram, the targets are at `first_target + j * step`, for j below `targets`. In CBOW,
     * the targets are the centres. */
    int first_target, targets;
    /* These locate and count the noise words. If `noise` is 0, the outputs are the nodes on the
     * targets' paths in the Huffman tree. */
    int first_noise, noise;
    /* Skip-gram: an input's weight with each noise word is noise_share / 2^16 times the total
     * weight of the input's pairs. */
    int noise_share;
    int radius;      /* CBOW: this many words on each side are the context. */
    int dither;      /* This random number rounds the changes up or down without bias. */
} w2v_tile;

/* A piece: some lines of text, and the tiles that cover those lines. */
typedef struct {
    int16_t *const *inputs;  /* This is the input row of the word at each position. */
    /* This is the output row of the word at each position. The rows of the noise words follow, and
     * then the rows of the tree's nodes. */
    int16_t *const *outputs;
    /* The learning rates of the rows in `inputs` and `outputs`, as shares of the top rate, with 15
     * fraction bits. Plain SGD does not use them. Both arrays must be readable for W2V_TILE_INPUTS
     * entries past their end. */
    const int16_t *input_rates, *output_rates;
    /* NULL, or a value for each entry of `outputs`, which is added to that output's scores. */
    const int16_t *offsets;
    /* NULL without hierarchical softmax. Otherwise the outputs from paths[position] up to
     * paths[position + 1] are the nodes on the path of the centre at that position. */
    int *paths;
    int16_t *labels; /* The label, 1 or -1, of each output that is a node. */
    /* For each position, the number of words before it and after it on the same line, capped at the
     * window size. Both arrays must be readable for W2V_TILE_INPUTS entries past their end. */
    int16_t *before, *after;
    /* The position of each window's centre. The array must be readable for W2V_WIDEST_WINDOW + 2
     * entries past its end. */
    int *centres;
    w2v_tile *tiles;
    int tile_count;
} w2v_piece;

/* One thread's settings, working memory and running totals. */
typedef struct {
    int size, window;
    /* Skip-gram's weight of a pair, indexed by the signed distance between its words. The array
     * must be readable for 2 * W2V_TILE_INPUTS entries beyond the window. */
    const int16_t *pair_weights;
    const int *reach_weights; /* Entry n is the sum of the weights at the distances 1 to n. */
    int bits;             /* The rows have this many fraction bits. */
    int rate, rate_shift; /* The learning rate is rate / 2^(15 + rate_shift). */
    int offset;           /* This is added to every score. */
    int target_may_be_noise; /* If 0, a noise word that equals the target is skipped. */
    /* The learning rate factor of each column of the inputs and of the outputs, with 15 fraction
     * bits. Each array is laid out like a row. Both are NULL with plain SGD. */
    int16_t *input_columns, *output_columns;
    /* An input or output row at a lower address than these is frozen, and is never changed. */
    uintptr_t first_free_input, first_free_output;
    /* Working memory of w2v_tile_scratch_bytes(), initially zero, and aligned to 64 bytes. */
    void *scratch;
    int64_t loss;
    /* If the piece has `offsets`, this is the sum of weight * (label - sigmoid(score)), in the
     * units of the loss. NCE's normaliser is updated from this sum. */
    int64_t pull;
    /* These are the largest magnitudes so far of a row's value and of a score. */
    int peak, score_peak;
} w2v_tiling;

enum {
    W2V_SCAN_ROWS = 32,   /* The 8-bit codes are stored in blocks of this many rows. */
    W2V_SCAN_QUERIES = 8, /* A scan serves up to this many queries. */
    W2V_SCAN_SHIFT = 7    /* A scan's score is a dot product, shifted right by this many bits. */
};

/* The state of a nearest-neighbour scan. The codes are the rows, scaled to length 1 and then
 * quantised to 8-bit integers. A quad is four consecutive columns. A query's bar is the score that
 * a row must exceed to be a possible neighbour. */
typedef struct {
    const int8_t *codes; /* The layout is [block][quad][row][column], aligned to 64 bytes. */
    /* The layout is [quad][query][column], with a quad's columns in the order 0, 2, 1, 3. */
    const int16_t *queries;
    int quads, count;
    int16_t bars[W2V_SCAN_QUERIES], scores[W2V_SCAN_QUERIES][W2V_SCAN_ROWS];
} w2v_scan;

typedef struct {
    void (*skip_gram)(w2v_tiling *state, const w2v_piece *piece);
    void (*cbow)(w2v_tiling *state, const w2v_piece *piece);
    /* Adds to `row` the sum of the copies' differences from `base`, times share / 2^12. `base` may
     * be the row itself. Returns the row's peak. */
    int (*merge_copies)(int16_t *row, const int16_t *base, int size, int16_t *const *copies,
                        int count, int share);
    /* Multiplies consecutive rows by the rotation matrix `axes`, and returns their peak. The matrix
     * is laid out like the rows, and is followed by a row of zeros. `scratch` must have room for
     * size + 16 rows. */
    int (*rotate_rows)(int16_t *rows, size_t count, int size, const int16_t *axes, void *scratch);
    /* Returns the next block in which a score is above its query's bar, and leaves that block's
     * scores in `scan`. Returns `stop` if there is none. */
    size_t (*scan_rows)(w2v_scan *scan, size_t block, size_t stop);
    int width; /* A register holds this many values. */
} w2v_tile_kernel;

/* The working memory has room for copies of the rows of two tiles. */
static inline size_t w2v_tile_scratch_bytes(size_t size) {
    return 2 * (W2V_TILE_INPUTS + W2V_TILE_OUTPUTS) * ((size + 31) / 32 * 64);
}

#endif
