/* The operations of ops.h that AVX2 and AVX-512 share. The file that includes this header defines
 * the type `vector`, and the macro OP, which adds the prefix for the register width to an
 * intrinsic's name. */

typedef uint32_t sums __attribute__((vector_size(2 * WIDTH), may_alias));
typedef int32_t signed_sums __attribute__((vector_size(2 * WIDTH)));

#define APPLY(name, a, b) OP(name)((vector)(a), (vector)(b))

INLINE shorts multiply(shorts a, shorts b) { return (shorts)APPLY(mulhrs_epi16, a, b); }

INLINE shorts add_saturated(shorts a, shorts b) { return (shorts)APPLY(adds_epi16, a, b); }

INLINE shorts larger(shorts a, shorts b) { return (shorts)APPLY(max_epi16, a, b); }

INLINE shorts smaller(shorts a, shorts b) { return (shorts)APPLY(min_epi16, a, b); }

INLINE shorts same_pair(pair value) { return (shorts)OP(set1_epi32)(value); }

INLINE sums same_sum(int32_t value) { return (sums)OP(set1_epi32)(value); }

/* `interleave` and `narrow` work separately within each 128 bits of a register. */
INLINE shorts interleave(shorts a, shorts b, const int half) {
    return (shorts)(half ? APPLY(unpackhi_epi16, a, b) : APPLY(unpacklo_epi16, a, b));
}

INLINE shorts narrow(sums s, sums t, int shift) {
    return (shorts)APPLY(packs_epi32, (signed_sums)s >> shift, (signed_sums)t >> shift);
}

/* Within each 128 bits, this transposes four vectors as a 4 by 4 matrix of pairs. */
INLINE void transpose_fours(const vector *in, vector *out) {
    vector a = APPLY(unpacklo_epi32, in[0], in[1]), b = APPLY(unpacklo_epi32, in[2], in[3]);
    vector c = APPLY(unpackhi_epi32, in[0], in[1]), d = APPLY(unpackhi_epi32, in[2], in[3]);
    out[0] = APPLY(unpacklo_epi64, a, b);
    out[1] = APPLY(unpackhi_epi64, a, b);
    out[2] = APPLY(unpacklo_epi64, c, d);
    out[3] = APPLY(unpackhi_epi64, c, d);
}

/* Within each 128 bits, this returns the totals of four sums. */
INLINE vector add_up_fours(const sums *s) {
    sums a = (sums)APPLY(unpacklo_epi32, s[0], s[1]) + (sums)APPLY(unpackhi_epi32, s[0], s[1]);
    sums b = (sums)APPLY(unpacklo_epi32, s[2], s[3]) + (sums)APPLY(unpackhi_epi32, s[2], s[3]);
    return (vector)((sums)APPLY(unpacklo_epi64, a, b) + (sums)APPLY(unpackhi_epi64, a, b));
}

INLINE __m128i four_pairs(const int16_t *row, int k) { return *(const __m128i *)(row + 2 * k); }
