/* The operations of ops.h in plain C, which the compiler vectorises as far as it can. */
#define WIDTH 8
#define GROUP 4
#define PLACE(i) (i)
#include "ops.h"

#define EACH_ELEMENT for (int i = 0; i < WIDTH; i++)

typedef struct { int16_t half[2 * WIDTH]; } __attribute__((may_alias, aligned(16))) pairs;
/* The two products of a pair have a sum each, and `narrow` adds them up. */
typedef struct { uint32_t half[2 * WIDTH]; } sums;

INLINE int16_t saturated(int32_t value) {
    return value < INT16_MIN ? INT16_MIN : value > INT16_MAX ? INT16_MAX : value;
}

INLINE shorts multiply(shorts a, shorts b) {
    EACH_ELEMENT a[i] = (a[i] * b[i] + (1 << 14)) >> 15;
    return a;
}

INLINE shorts add_saturated(shorts a, shorts b) {
    EACH_ELEMENT a[i] = saturated(a[i] + b[i]);
    return a;
}

INLINE shorts larger(shorts a, shorts b) { return a ^ ((a ^ b) & (b > a)); }

INLINE shorts smaller(shorts a, shorts b) { return a ^ ((a ^ b) & (b < a)); }

INLINE shorts magnitude(shorts a) {
    a = larger(a, same_short(-INT16_MAX));
    return larger(a, -a);
}

INLINE pairs interleave(shorts a, shorts b) {
    pairs both;
    EACH_ELEMENT both.half[2 * i] = a[i], both.half[2 * i + 1] = b[i];
    return both;
}

INLINE pairs same_pair(pair value) {
    pairs all;
    EACH_ELEMENT((pair *)&all)[i] = value;
    return all;
}

INLINE sums same_sum(int32_t value) {
    sums all;
    EACH_ELEMENT all.half[2 * i] = value, all.half[2 * i + 1] = 0;
    return all;
}

INLINE sums multiply_add(sums s, pairs p, pairs q) {
    for (int i = 0; i < 2 * WIDTH; i++) s.half[i] += (uint32_t)(p.half[i] * q.half[i]);
    return s;
}

INLINE partials dot_add(partials p, shorts a, shorts b) {
    uint32_t products[WIDTH];
    EACH_ELEMENT products[i] = a[i] * b[i];
    for (int i = 0; i < WIDTH / 2; i++) p[i] += products[i] + products[i + WIDTH / 2];
    return p;
}

INLINE sums add_up(const partials *each, int32_t start) {
    sums s = same_sum(start);
    EACH_ELEMENT s.half[2 * i + 1] = each[i][0] + each[i][1] + each[i][2] + each[i][3];
    return s;
}

INLINE shorts narrow(sums s, int shift) {
    shorts result = {0};
    EACH_ELEMENT result[i] = saturated((int32_t)(s.half[2 * i] + s.half[2 * i + 1]) >> shift);
    return result;
}

INLINE void transpose(int16_t *const *rows, int c, pairs *out) {
    for (int k = 0; k < WIDTH / 2; k++)
        EACH_ELEMENT((pair *)(out + k))[i] = ((const pair *)rows[i])[c * (WIDTH / 2) + k];
}
