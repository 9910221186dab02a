/* The operations of ops.h for NEON. */
#include <arm_neon.h>

#define WIDTH 8
#define GROUP 4
#define PLACE(i) (i)
#include "ops.h"

typedef struct { int16x8_t low, high; } __attribute__((may_alias)) pairs;
/* The two products of a pair have a sum each, and `narrow` adds them up. */
typedef struct { int32x4_t part[4]; } sums;

INLINE shorts multiply(shorts a, shorts b) { return vqrdmulhq_s16(a, b); }

INLINE shorts add_saturated(shorts a, shorts b) { return vqaddq_s16(a, b); }

INLINE shorts larger(shorts a, shorts b) { return vmaxq_s16(a, b); }

INLINE shorts smaller(shorts a, shorts b) { return vminq_s16(a, b); }

INLINE shorts magnitude(shorts a) { return vqabsq_s16(a); }

INLINE pairs interleave(shorts a, shorts b) { return (pairs){vzip1q_s16(a, b), vzip2q_s16(a, b)}; }

INLINE pairs same_pair(pair value) {
    int16x8_t all = vreinterpretq_s16_s32(vdupq_n_s32(value));
    return (pairs){all, all};
}

INLINE sums same_sum(int32_t value) {
    int32x4_t two = {value, 0, value, 0};
    return (sums){{two, two, two, two}};
}

INLINE sums multiply_add(sums s, pairs p, pairs q) {
    return (sums){{vmlal_s16(s.part[0], vget_low_s16(p.low), vget_low_s16(q.low)),
                   vmlal_high_s16(s.part[1], p.low, q.low),
                   vmlal_s16(s.part[2], vget_low_s16(p.high), vget_low_s16(q.high)),
                   vmlal_high_s16(s.part[3], p.high, q.high)}};
}

INLINE partials dot_add(partials p, shorts a, shorts b) {
    return (partials)vmlal_high_s16(vmlal_s16((int32x4_t)p, vget_low_s16(a), vget_low_s16(b)), a, b);
}

INLINE sums add_up(const partials *each, int32_t start) {
    sums s = same_sum(start);
    UNROLL for (int i = 0; i < 4; i++)
        s.part[i] = vaddq_s32(s.part[i], vpaddq_s32((int32x4_t)each[2 * i], (int32x4_t)each[2 * i + 1]));
    return s;
}

INLINE shorts narrow(sums s, int shift) {
    int32x4_t count = vdupq_n_s32(-shift);
    int32x4_t low = vshlq_s32(vpaddq_s32(s.part[0], s.part[1]), count);
    int32x4_t high = vshlq_s32(vpaddq_s32(s.part[2], s.part[3]), count);
    return vqmovn_high_s32(vqmovn_s32(low), high);
}

INLINE void transpose(int16_t *const *rows, int c, pairs *out) {
    UNROLL for (int half = 0; half < 2; half++) {
        int32x4_t r[4];
        UNROLL for (int i = 0; i < 4; i++)
            r[i] = vreinterpretq_s32_s16(((const shorts *)rows[4 * half + i])[c]);
        int32x4_t a = vzip1q_s32(r[0], r[2]), b = vzip1q_s32(r[1], r[3]);
        int32x4_t x = vzip2q_s32(r[0], r[2]), y = vzip2q_s32(r[1], r[3]);
        shorts *to = (shorts *)out + half;
        to[0] = vreinterpretq_s16_s32(vzip1q_s32(a, b));
        to[2] = vreinterpretq_s16_s32(vzip2q_s32(a, b));
        to[4] = vreinterpretq_s16_s32(vzip1q_s32(x, y));
        to[6] = vreinterpretq_s16_s32(vzip2q_s32(x, y));
    }
}
