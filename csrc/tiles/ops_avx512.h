/* The operations of ops.h for AVX-512 with VNNI. A register holds 16 pairs or 16 sums. */
#ifndef W2V_ANY_CPU
#include <immintrin.h>
#endif

#define WIDTH 16
#define GROUP 8
#define PLACE(i) (i)
#include "ops.h"

typedef __m512i pairs;
typedef int32_t sums __attribute__((vector_size(64), may_alias));

#include "ops_x86.h"

INLINE pairs interleave(shorts a, shorts b) {
    static const int16_t order[32] __attribute__((aligned(64))) = {
        0, 32, 1, 33, 2,  34, 3,  35, 4,  36, 5,  37, 6,  38, 7,  39,
        8, 40, 9, 41, 10, 42, 11, 43, 12, 44, 13, 45, 14, 46, 15, 47};
    return _mm512_permutex2var_epi16(_mm512_castsi256_si512((__m256i)a), _mm512_load_si512(order),
                                     _mm512_castsi256_si512((__m256i)b));
}

INLINE pairs same_pair(pair value) { return _mm512_set1_epi32(value); }

INLINE sums same_sum(int32_t value) { return value - (sums){0}; }

INLINE sums multiply_add(sums s, pairs p, pairs q) {
#ifdef W2V_ANY_CPU
    return (sums)_mm512_dpwssd_epi32((__m512i)s, p, q);
#else
    /* Given the intrinsic, gcc 12 copies the sums at every step. */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(s) : "v"(p), "v"(q));
    return s;
#endif
}

INLINE sums add_up(const partials *each, int32_t start) {
    __m512i low = _mm512_castsi256_si512(add_up_half(each, 0, start));
    return (sums)_mm512_inserti64x4(low, add_up_half(each, 1, start), 1);
}

INLINE shorts narrow(sums s, int shift) {
    return (shorts)_mm512_cvtsepi32_epi16((__m512i)(s >> shift));
}
