/* The operations that the tile update is written in. Each `ops_*.h` defines them for one
 * instruction set, with exactly these results.
 *
 *   shorts                  WIDTH 16-bit integers; + - * & | ^ >> << work on them
 *   pairs                   WIDTH pairs of 16-bit integers; pair i is stored at PLACE(i)
 *   sums                    WIDTH 32-bit sums, which wrap round
 *   partials                WIDTH / 2 sums that only matter as their total
 *
 *   multiply(a, b)          a * b / 2^15, rounded to nearest
 *   add_saturated(a, b)     a + b, held to the range of 16 bits
 *   larger, smaller(a, b)   the maximum and the minimum
 *   magnitude(a)            |a|, held to 32767
 *   interleave(a, b)        the pairs (a[i], b[i])
 *   same_pair(pair)         one pair in every place
 *   same_sum(value)         one value in every sum
 *   multiply_add(s, p, q)   s[i] + p[i].first * q[i].first + p[i].second * q[i].second
 *   narrow(s, shift)        s[i] >> shift, held to the range of 16 bits
 *   dot_add(p, a, b)        p plus the dot product of a and b
 *   add_up(each, start)     the sums start + the total of each[i], for WIDTH partials
 *   transpose(rows, c, out) for the WIDTH rows' vectors number c: out[k][i] is pair k of row i
 *
 * GROUP says how many `sums` should be in registers at once. */
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline)) TARGET
#if defined(__clang__)
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

typedef int16_t shorts __attribute__((vector_size(2 * WIDTH), may_alias));
typedef int16_t loose_shorts __attribute__((vector_size(2 * WIDTH), may_alias, aligned(2)));
typedef uint32_t partials __attribute__((vector_size(2 * WIDTH), may_alias));
typedef int32_t pair __attribute__((may_alias));

INLINE shorts same_short(int16_t value) { return value - (shorts){0}; }

INLINE pair pair_of(int16_t first, int16_t second) {
    union { int16_t halves[2]; int32_t whole; } both = {{first, second}};
    return both.whole;
}
