/* The operations that the tile update is written in. Each `ops_*.h` defines them for one
 * instruction set, with exactly these results.
 *
 *   shorts                  WIDTH 16-bit integers, or HALF pairs of them; + - * & | ^ >> << work
 *   sums                    HALF 32-bit sums, which wrap round
 *
 *   multiply(a, b)          a * b / 2^15, rounded to nearest
 *   add_saturated(a, b)     a + b, held to the range of 16 bits
 *   larger, smaller(a, b)   the maximum and the minimum
 *   same_pair(pair)         one pair in every place
 *   same_sum(value)         one value in every sum
 *   multiply_add(s, a, b)   s[i] + a[2i] * b[2i] + a[2i + 1] * b[2i + 1]
 *   interleave(a, b, half)  the pairs (a[i], b[i]) for half of all i; half 0 has the first four
 *   narrow(s, t, shift)     the sums >> shift, held to 16 bits, in the places that `interleave`
 *                           takes its halves from
 *   in_order(narrowed)      the same numbers, but all of s before all of t
 *   add_up(each)            the total of each of HALF sums
 *   transpose(rows, k, out) for HALF rows: out[j] has pair k + j of each row, for j up to 4
 *
 * GROUP says how many rows should have their two `sums` in registers at once. */
#include <stdint.h>

#define HALF (WIDTH / 2)
#define INLINE static inline __attribute__((always_inline)) TARGET
/* Code that runs once for each tile stays apart, so the inner loops keep their registers. */
#define APART static __attribute__((noinline)) TARGET
#if defined(__clang__)
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

typedef int16_t shorts __attribute__((vector_size(2 * WIDTH), may_alias));
typedef int32_t pair __attribute__((may_alias));

INLINE shorts same_short(int16_t value) { return value - (shorts){0}; }

INLINE pair pair_of(int16_t first, int16_t second) {
    union { int16_t halves[2]; int32_t whole; } both = {{first, second}};
    return both.whole;
}
