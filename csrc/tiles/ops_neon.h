/* The operations of ops.h for NEON. */
#include <arm_neon.h>

#define WIDTH 8
#define GROUP 4
#include "ops.h"

/* Each of a pair's two products has its own accumulator. The two are added only at the end. */
typedef struct { int32x4_t low, high; } sums;

INLINE int32x4_t joined(sums s) { return vpaddq_s32(s.low, s.high); }

INLINE shorts multiply(shorts a, shorts b) { return vqrdmulhq_s16(a, b); }

INLINE shorts add_saturated(shorts a, shorts b) { return vqaddq_s16(a, b); }

INLINE shorts larger(shorts a, shorts b) { return vmaxq_s16(a, b); }

INLINE shorts smaller(shorts a, shorts b) { return vminq_s16(a, b); }

INLINE shorts same_pair(pair value) { return vreinterpretq_s16_s32(vdupq_n_s32(value)); }

INLINE sums same_sum(int32_t value) {
    int32x4_t two = {value, 0, value, 0};
    return (sums){two, two};
}

INLINE sums multiply_add(sums s, shorts a, shorts b) {
    return (sums){vmlal_s16(s.low, vget_low_s16(a), vget_low_s16(b)), vmlal_high_s16(s.high, a, b)};
}

INLINE shorts interleave(shorts a, shorts b, const int half) {
    return half ? vzip2q_s16(a, b) : vzip1q_s16(a, b);
}

INLINE shorts narrow(sums s, sums t, int shift) {
    int32x4_t count = vdupq_n_s32(-shift);
    return vqmovn_high_s32(vqmovn_s32(vshlq_s32(joined(s), count)), vshlq_s32(joined(t), count));
}

INLINE shorts in_order(shorts a) { return a; }

INLINE sums add_up(const sums *each) {
    return (sums){vpaddq_s32(joined(each[0]), joined(each[1])),
                  vpaddq_s32(joined(each[2]), joined(each[3]))};
}

INLINE void transpose(int16_t *const *rows, int k, shorts *out) {
    int32x4_t in[4];
    UNROLL for (int i = 0; i < 4; i++) in[i] = vreinterpretq_s32_s16(vld1q_s16(rows[i] + 2 * k));
    int32x4_t a = vzip1q_s32(in[0], in[2]), b = vzip1q_s32(in[1], in[3]);
    int32x4_t c = vzip2q_s32(in[0], in[2]), d = vzip2q_s32(in[1], in[3]);
    out[0] = vreinterpretq_s16_s32(vzip1q_s32(a, b));
    out[1] = vreinterpretq_s16_s32(vzip2q_s32(a, b));
    out[2] = vreinterpretq_s16_s32(vzip1q_s32(c, d));
    out[3] = vreinterpretq_s16_s32(vzip2q_s32(c, d));
}
