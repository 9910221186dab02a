/* The operations of ops.h in plain C, which the compiler vectorises as far as it can. */
#define WIDTH 8
#define GROUP 4
#include "ops.h"

#define EACH(count) for (int i = 0; i < (count); i++)

/* Each of a pair's two products has its own accumulator. The two are added only at the end. */
typedef struct { uint32_t of[WIDTH]; } sums;

INLINE int16_t saturated(int32_t value) {
    return value < INT16_MIN ? INT16_MIN : value > INT16_MAX ? INT16_MAX : value;
}

INLINE shorts multiply(shorts a, shorts b) {
    EACH(WIDTH) a[i] = (a[i] * b[i] + (1 << 14)) >> 15;
    return a;
}

INLINE shorts add_saturated(shorts a, shorts b) {
    EACH(WIDTH) a[i] = saturated(a[i] + b[i]);
    return a;
}

INLINE shorts larger(shorts a, shorts b) { return a ^ ((a ^ b) & (b > a)); }

INLINE shorts smaller(shorts a, shorts b) { return a ^ ((a ^ b) & (b < a)); }

INLINE shorts same_pair(pair value) {
    typedef int32_t pairs __attribute__((vector_size(2 * WIDTH)));
    return (shorts)(value - (pairs){0});
}

INLINE sums same_sum(int32_t value) {
    sums all;
    EACH(HALF) all.of[2 * i] = value, all.of[2 * i + 1] = 0;
    return all;
}

INLINE sums multiply_add(sums s, shorts a, shorts b) {
    EACH(WIDTH) s.of[i] += (uint32_t)(a[i] * b[i]);
    return s;
}

INLINE shorts interleave(shorts a, shorts b, const int half) {
    shorts both = {0};
    EACH(HALF) both[2 * i] = a[half * HALF + i], both[2 * i + 1] = b[half * HALF + i];
    return both;
}

INLINE shorts narrow(sums s, sums t, int shift) {
    shorts result = {0};
    EACH(HALF) {
        result[i] = saturated((int32_t)(s.of[2 * i] + s.of[2 * i + 1]) >> shift);
        result[HALF + i] = saturated((int32_t)(t.of[2 * i] + t.of[2 * i + 1]) >> shift);
    }
    return result;
}

INLINE shorts in_order(shorts a) { return a; }

INLINE sums add_up(const sums *each) {
    sums totals = same_sum(0);
    for (int k = 0; k < HALF; k++) EACH(WIDTH) totals.of[2 * k] += each[k].of[i];
    return totals;
}

INLINE void transpose(int16_t *const *rows, int k, shorts *out) {
    for (int j = 0; j < 4; j++) EACH(HALF) ((pair *)(out + j))[i] = ((const pair *)rows[i])[k + j];
}
