/* The SIMD vector types and operations of the block update. The file that includes this header must
 * first define TARGET, and WIDTH, which is the number of floats in a SIMD vector.
 *
 * A `vec` holds WIDTH consecutive floats of a row. One input's scores against a panel's outputs are
 * stored in 8 floats, called slots, of which at most 6 are used. The slots fill one vector of the
 * type `scores`, or two such vectors if WIDTH is 4. A type named `loose_*` needs no SIMD
 * alignment. */
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline)) TARGET
#if defined(__clang__)
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 8")
#endif

/* Keeps a vector in a register, so that the compiler does not load it again for each use. */
#if defined(__x86_64__) && !defined(W2V_ANY_CPU)
#define IN_REGISTER(v) __asm__("" : "+v"(v))
#else
#define IN_REGISTER(v) (void)0
#endif

#define SLOTS 8
#define SCORE_WIDTH (WIDTH < SLOTS ? WIDTH : SLOTS)
#define SCORE_VECS (SLOTS / SCORE_WIDTH)

typedef float vec __attribute__((vector_size(4 * WIDTH), may_alias));
typedef float scores __attribute__((vector_size(4 * SCORE_WIDTH), may_alias));
typedef float loose_scores __attribute__((vector_size(4 * SCORE_WIDTH), may_alias, aligned(4)));
typedef int32_t bits __attribute__((vector_size(4 * SCORE_WIDTH), may_alias));
typedef uint32_t raw_bits __attribute__((vector_size(4 * SCORE_WIDTH), may_alias));

#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (bits){__VA_ARGS__})
#endif

/* Adds adjacent elements. Each group of four elements of the result has two sums from `a`, and then
 * two sums from `b`. */
#if SCORE_WIDTH == 8
#define ADD_PAIRS(a, b) \
    (SHUFFLE(a, b, 0, 2, 8, 10, 4, 6, 12, 14) + SHUFFLE(a, b, 1, 3, 9, 11, 5, 7, 13, 15))
#elif !defined(ADD_PAIRS)
#define ADD_PAIRS(a, b) (SHUFFLE(a, b, 0, 2, 4, 6) + SHUFFLE(a, b, 1, 3, 5, 7))
#endif

/* Converts a `vec` to a `scores` vector whose elements have the same sum. */
INLINE scores narrow(vec v) {
#if WIDTH == 16
    union { vec whole; scores half[2]; } parts = {v};
    return parts.half[0] + parts.half[1];
#else
    return v;
#endif
}

/* Sets slot j to the sum of the elements of v[j]. The six sums are computed together, which saves
 * shuffles. */
INLINE void sum_each(const vec v[6], scores *slots) {
    scores ab = ADD_PAIRS(narrow(v[0]), narrow(v[1]));
    scores cd = ADD_PAIRS(narrow(v[2]), narrow(v[3]));
    scores ef = ADD_PAIRS(narrow(v[4]), narrow(v[5]));
    scores first = ADD_PAIRS(ab, cd), last = ADD_PAIRS(ef, ef);
#if SCORE_WIDTH == 8
    slots[0] = SHUFFLE(first, last, 0, 1, 2, 3, 12, 13, 14, 15) +
               SHUFFLE(first, last, 4, 5, 6, 7, 8, 9, 10, 11);
#else
    slots[0] = first;
    slots[1] = last;
#endif
}

INLINE double sum_elements(scores v) {
    double sum = 0;
    for (int element = 0; element < SCORE_WIDTH; element++) sum += v[element];
    return sum;
}

INLINE scores splat(float value) { return value - (scores){0}; }

/* Returns `v` in the elements where the mask is set, and 0 in the other elements. */
INLINE scores only(bits mask, scores v) { return (scores)(mask & (bits)v); }

INLINE scores choose(bits mask, scores yes, scores no) {
    return (scores)((mask & (bits)yes) | (~mask & (bits)no));
}

/* Returns a mask that selects the first `count` of the 8 slots. If the slots fill two vectors,
 * `part` says whether to return the mask for the first vector (0) or for the second (1). */
INLINE bits first_slots(int count, int part) {
    static const int32_t slot[SLOTS] __attribute__((aligned(32))) = {0, 1, 2, 3, 4, 5, 6, 7};
    return ((const bits *)slot)[part] < count;
}

/* Returns exp(x) for x <= 0, with a relative error of at most 4e-6. The result is the product of
 * 2^n for an integer n, which is built from exponent bits, and 2^f for the remaining fraction f,
 * which a polynomial approximates. An x below -40 counts as -40, because denormal gradients would
 * be slow. */
INLINE scores exp_of_negative(scores x) {
    /* Adding 1.5 * 2^23 rounds a float to an integer, and leaves that integer in the low bits. */
    const float rounder = 12582912.0f;
    scores power = choose(x < -40.0f, splat(-40.0f), x) * 1.44269504f;
    scores rounded = power + rounder;
    scores f = power - (rounded - rounder), f2 = f * f;
    scores fraction = (1.0f + 0.69312419f * f) +
                      f2 * ((0.24024099f + 0.05590642f * f) + 0.00958285f * f2);
    return fraction * (scores)(((raw_bits)rounded << 23) + 0x3f800000u);
}
