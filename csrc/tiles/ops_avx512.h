/* The operations of ops.h for AVX-512 with VNNI. */
#ifndef W2V_ANY_CPU
#include <immintrin.h>
#endif

#define WIDTH 32
#define GROUP 8
#include "ops.h"

#define OP(name) _mm512_##name
typedef __m512i vector;
#include "ops_x86.h"

INLINE sums multiply_add(sums s, shorts a, shorts b) {
#ifdef W2V_ANY_CPU
    return (sums)_mm512_dpwssd_epi32((vector)s, (vector)a, (vector)b);
#else
    /* With the intrinsic, gcc 12 copies the sums to another register at every step. */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(s) : "v"(a), "v"(b));
    return s;
#endif
}

INLINE shorts in_order(shorts a) {
    return (shorts)_mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), (vector)a);
}

/* Adds adjacent 128-bit quarters. The results from `a` come before the results from `b`. */
INLINE vector add_quarters(vector a, vector b) {
    return _mm512_add_epi32(_mm512_shuffle_i32x4(a, b, 0x88), _mm512_shuffle_i32x4(a, b, 0xdd));
}

INLINE sums add_up(const sums *each) {
    return (sums)add_quarters(add_quarters(add_up_fours(each), add_up_fours(each + 4)),
                              add_quarters(add_up_fours(each + 8), add_up_fours(each + 12)));
}

INLINE void transpose(int16_t *const *rows, int k, shorts *out) {
    vector in[4];
    UNROLL for (int i = 0; i < 4; i++) {
        in[i] = _mm512_castsi128_si512(four_pairs(rows[i], k));
        in[i] = _mm512_inserti32x4(in[i], four_pairs(rows[i + 4], k), 1);
        in[i] = _mm512_inserti32x4(in[i], four_pairs(rows[i + 8], k), 2);
        in[i] = _mm512_inserti32x4(in[i], four_pairs(rows[i + 12], k), 3);
    }
    transpose_fours(in, (vector *)out);
}
