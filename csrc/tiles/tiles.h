/* The tile update: a logistic loss on many windows at once, in 16-bit fixed point.
 *
 * An objective only says which outputs there are, and gives each a label, a weight and an offset.
 *
 * All of its arithmetic is on integers, so every instruction set gives the same result. */
#ifndef W2V_TILES_H
#define W2V_TILES_H

#include <stddef.h>
#include <stdint.h>

enum {
    W2V_TILE_INPUTS = 16,  /* A tile of skip-gram has this many inputs. */
    W2V_TILE_WINDOWS = 8,  /* A tile of CBOW has this many windows. Their rows fit in the cache. */
    W2V_TILE_OUTPUTS = 64, /* An input meets at most this many targets, noise words and nodes. */
    W2V_WIDEST_WINDOW = 64,
    W2V_SCORE_BITS = 8,   /* A score has this many fraction bits. */
    W2V_WEIGHT_BITS = 14, /* So have the weight of a pair, and the loss. */
    W2V_AXIS_BITS = 14,   /* So have the entries of a rotation. */
    W2V_DITHER_BITS = 30,
    W2V_TOP_RATE_BITS = 2 /* A row's own rate is below 2^this times the learning rate. */
};

/* One gradient step. Its numbers are positions in the piece. */
typedef struct {
    /* Skip-gram's inputs are consecutive. CBOW's are the windows around
     * `centres[first + i * step]`, which lie far apart. */
    int first, count, step;
    /* Skip-gram's targets are `first_target + j * step`. CBOW's are the centres. */
    int first_target, targets;
    int first_noise, noise; /* Without noise, the outputs are the nodes on the targets' paths. */
    int noise_share; /* Skip-gram: noise weighs this share, out of 2^16, of an input's pairs. */
    int radius;      /* CBOW: this many words on each side are the context. */
    int dither;      /* This random number rounds the changes up or down without bias. */
} w2v_tile;

/* Some lines of text, and the tiles that cover them. */
typedef struct {
    int16_t *const *inputs;  /* This is the input row of the word at each position. */
    int16_t *const *outputs; /* This is its output row. The noise words follow, and then nodes. */
    /* The rates of those rows, as shares of the top rate, with 15 fraction bits. Plain SGD does not
     * use them. They can be read W2V_TILE_INPUTS entries past their end. */
    const int16_t *input_rates, *output_rates;
    const int16_t *offsets; /* Unless this is NULL, it is added to the scores of those outputs. */
    /* Unless this is NULL, the outputs from paths[position] to paths[position + 1] are the path of
     * that centre in a tree. */
    int *paths;
    int16_t *labels; /* Each output that is a node has 1 here, or -1. */
    /* The word at each position has this many words of its line on each side, up to the window.
     * These can be read W2V_TILE_INPUTS entries past their end. */
    int16_t *before, *after;
    int *centres; /* These can be read W2V_WIDEST_WINDOW + 2 entries past their end. */
    w2v_tile *tiles;
    int tile_count;
} w2v_piece;

/* One thread's settings, working memory and running totals. */
typedef struct {
    int size, window;
    /* This is skip-gram's weight of a pair, by the signed distance between its words. It can be
     * read 2 * W2V_TILE_INPUTS entries beyond the window. */
    const int16_t *pair_weights;
    const int *reach_weights; /* Entry n is the sum of the weights at the distances 1 to n. */
    int bits;             /* The rows have this many fraction bits. */
    int rate, rate_shift; /* The learning rate is rate / 2^(15 + rate_shift). */
    int offset;           /* This is added to every score. */
    int target_may_be_noise; /* Otherwise, a noise word that equals the target is skipped. */
    /* The rate of each column of the inputs and of the outputs, with 15 fraction bits. They are
     * laid out like a row. Plain SGD has NULL here. */
    int16_t *input_columns, *output_columns;
    /* A row at a lower address is frozen. */
    uintptr_t first_free_input, first_free_output;
    void *scratch; /* This has w2v_tile_scratch_bytes() zeros, and is aligned to 64 bytes. */
    int64_t loss;
    int64_t pull; /* With `offsets`, this is the sum of the weighted errors, in the units of the loss. */
    int peak, score_peak; /* These are the largest magnitudes so far, in a row and of a score. */
} w2v_tiling;

enum {
    W2V_SCAN_ROWS = 32,   /* A block of codes has this many rows. */
    W2V_SCAN_QUERIES = 8, /* A scan serves up to this many queries. */
    W2V_SCAN_SHIFT = 7    /* A score is a dot product without this many low bits. */
};

/* The state of a search for neighbours. Four consecutive columns are a quad. */
typedef struct {
    const int8_t *codes; /* These are [block][quad][row][column], aligned to 64 bytes. */
    /* These are [quad][query][column], with a quad's columns in the order 0, 2, 1, 3. */
    const int16_t *queries;
    int quads, count;
    int16_t bars[W2V_SCAN_QUERIES], scores[W2V_SCAN_QUERIES][W2V_SCAN_ROWS];
} w2v_scan;

typedef struct {
    void (*skip_gram)(w2v_tiling *state, const w2v_piece *piece);
    void (*cbow)(w2v_tiling *state, const w2v_piece *piece);
    /* Moves a row by a share, out of 2^12, of its copies' changes from `base`, which may be the row
     * itself. Returns the row's peak. */
    int (*merge_copies)(int16_t *row, const int16_t *base, int size, int16_t *const *copies,
                        int count, int share);
    /* Multiplies consecutive rows by a rotation, and returns their peak. The rotation is laid out
     * like the rows, with a row of zeros after it. The scratch is as long as size + 16 rows. */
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
