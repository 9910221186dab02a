/* The operations of ops.h for AVX2. */
#include <immintrin.h>

#define WIDTH 16
#define GROUP 4
/* AVX2 interleaves within each half of a register, which swaps the middle two quarters. */
#define PLACE(i) (((i) & 3) | ((i) & 4) << 1 | ((i) & 8) >> 1)
#include "ops.h"

typedef struct { __m256i low, high; } pairs;
typedef struct { partials low, high; } sums;

#include "ops_x86.h"

INLINE pairs interleave(shorts a, shorts b) {
    return (pairs){_mm256_unpacklo_epi16((__m256i)a, (__m256i)b),
                   _mm256_unpackhi_epi16((__m256i)a, (__m256i)b)};
}

INLINE pairs same_pair(pair value) {
    return (pairs){_mm256_set1_epi32(value), _mm256_set1_epi32(value)};
}

INLINE sums same_sum(int32_t value) {
    return (sums){(partials)_mm256_set1_epi32(value), (partials)_mm256_set1_epi32(value)};
}

INLINE sums multiply_add(sums s, pairs p, pairs q) {
    return (sums){dot_add(s.low, (shorts)p.low, (shorts)q.low),
                  dot_add(s.high, (shorts)p.high, (shorts)q.high)};
}

INLINE sums add_up(const partials *each, int32_t start) {
    return (sums){(partials)add_up_half(each, 0, start), (partials)add_up_half(each, 1, start)};
}

INLINE shorts narrow(sums s, int shift) {
    __m256i count = _mm256_set1_epi32(shift);
    return (shorts)_mm256_packs_epi32(_mm256_srav_epi32((__m256i)s.low, count),
                                      _mm256_srav_epi32((__m256i)s.high, count));
}
