/* The operations of ops.h that AVX2 and AVX-512 share. The includer defines PLACE and `pairs`. */

INLINE shorts multiply(shorts a, shorts b) {
    return (shorts)_mm256_mulhrs_epi16((__m256i)a, (__m256i)b);
}

INLINE shorts add_saturated(shorts a, shorts b) {
    return (shorts)_mm256_adds_epi16((__m256i)a, (__m256i)b);
}

INLINE shorts larger(shorts a, shorts b) { return (shorts)_mm256_max_epi16((__m256i)a, (__m256i)b); }

INLINE shorts smaller(shorts a, shorts b) { return (shorts)_mm256_min_epi16((__m256i)a, (__m256i)b); }

INLINE shorts magnitude(shorts a) {
    return (shorts)_mm256_abs_epi16((__m256i)larger(a, same_short(-INT16_MAX)));
}

INLINE partials dot_add(partials p, shorts a, shorts b) {
    return p + (partials)_mm256_madd_epi16((__m256i)a, (__m256i)b);
}

/* Returns `start` plus the total of each of the partials in one half of the places. */
INLINE __m256i add_up_half(const partials *each, int half, int32_t start) {
    __m256i fours[2];
    UNROLL for (int i = 0; i < 2; i++) {
        const __m256i *p = (const __m256i *)each + PLACE(8 * half + 4 * i);
        fours[i] = _mm256_hadd_epi32(_mm256_hadd_epi32(p[0], p[1]), _mm256_hadd_epi32(p[2], p[3]));
    }
    __m256i total = _mm256_add_epi32(_mm256_permute2x128_si256(fours[0], fours[1], 0x21),
                                     _mm256_blend_epi32(fours[0], fours[1], 0xf0));
    return _mm256_add_epi32(total, _mm256_set1_epi32(start));
}

/* Each half of the result is an 8 by 8 matrix of pairs, which is turned as two of 4 by 4. */
INLINE void transpose(int16_t *const *rows, int c, pairs *out) {
    UNROLL for (int half = 0; half < 2; half++)
        UNROLL for (int side = 0; side < 2; side++) {
            __m256i r[4];
            UNROLL for (int i = 0; i < 4; i++) {
                const __m128i *low = (const __m128i *)rows[PLACE(8 * half + i)] + 2 * c + side;
                const __m128i *high = (const __m128i *)rows[PLACE(8 * half + i + 4)] + 2 * c + side;
                r[i] = _mm256_inserti128_si256(_mm256_castsi128_si256(*low), *high, 1);
            }
            __m256i a = _mm256_unpacklo_epi32(r[0], r[1]), b = _mm256_unpacklo_epi32(r[2], r[3]);
            __m256i x = _mm256_unpackhi_epi32(r[0], r[1]), y = _mm256_unpackhi_epi32(r[2], r[3]);
            __m256i *to = (__m256i *)(out + 4 * side) + half;
            to[0] = _mm256_unpacklo_epi64(a, b);
            to[2] = _mm256_unpackhi_epi64(a, b);
            to[4] = _mm256_unpacklo_epi64(x, y);
            to[6] = _mm256_unpackhi_epi64(x, y);
        }
}
