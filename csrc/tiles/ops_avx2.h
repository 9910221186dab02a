/* The operations of ops.h for AVX2. */
#include <immintrin.h>

#define WIDTH 16
#define GROUP 4
#include "ops.h"

#define OP(name) _mm256_##name
typedef __m256i vector;
#include "ops_x86.h"

INLINE sums multiply_add(sums s, shorts a, shorts b) { return s + (sums)APPLY(madd_epi16, a, b); }

INLINE shorts in_order(shorts a) { return (shorts)_mm256_permute4x64_epi64((vector)a, 0xd8); }

INLINE sums add_up(const sums *each) {
    vector a = add_up_fours(each), b = add_up_fours(each + 4);
    return (sums)_mm256_permute2x128_si256(a, b, 0x21) + (sums)_mm256_blend_epi32(a, b, 0xf0);
}

INLINE void transpose(int16_t *const *rows, int k, shorts *out) {
    vector in[4];
    UNROLL for (int i = 0; i < 4; i++)
        in[i] = _mm256_set_m128i(four_pairs(rows[i + 4], k), four_pairs(rows[i], k));
    transpose_fours(in, (vector *)out);
}
