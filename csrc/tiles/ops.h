/* The SIMD types and operations that the tile update uses. Each `ops_*.h` defines them for one
 * instruction set, and must give exactly the results below. A pair is two adjacent 16-bit integers.
 *
 *   shorts                  WIDTH 16-bit integers, or HALF pairs of them; + - * & | ^ >> << work
 *   sums                    HALF 32-bit sums, which wrap round on overflow
 *
 *   multiply(a, b)          a * b / 2^15, rounded to nearest
 *   add_saturated(a, b)     a + b, saturated to 16 bits
 *   larger, smaller(a, b)   the maximum and the minimum
 *   same_pair(pair)         broadcasts a pair to a whole vector
 *   same_sum(value)         broadcasts a value to all sums
 *   multiply_add(s, a, b)   s[i] + a[2i] * b[2i] + a[2i + 1] * b[2i + 1]
 *   interleave(a, b, half)  the pairs (a[i], b[i]), which need two vectors, called halves: half 0
 *                           has the i with i % 8 < 4, and half 1 has the other i
 *   narrow(s, t, shift)     the sums >> shift, saturated to 16 bits; undoes the order of
 *                           `interleave`: s fills the elements with i % 8 < 4, and t the others
 *   in_order(narrowed)      reorders a result of `narrow`, so that all of s comes before all of t
 *   add_up(each)            takes HALF values of type `sums`, and returns the total of each
 *   transpose(rows, k, out) transposes a block of HALF rows by 4 pairs, from pair k on: pair i of
 *                           out[j] is pair k + j of rows[i]
 *
 * GROUP is the number of rows that are processed at once, each with two `sums` in registers. */
#include <stdint.h>

#define HALF (WIDTH / 2)
#define INLINE static inline __attribute__((always_inline)) TARGET
/* Code that runs once for each tile is not inlined, so that the inner loops keep their
 * registers. */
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
