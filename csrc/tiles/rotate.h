/* Multiplies rows by a rotation matrix, in place. */

/* Rotates GROUP rows. `axes` holds the rotation matrix with every two rows interleaved, in the
 * layout [column][pair of rows][half]. A column is one SIMD vector of a row, and the halves are the
 * two vectors that `interleave` in ops.h returns. */
INLINE void rotate_group(const pair *const *from, shorts *const *to, const shorts *axes, int pairs,
                         int columns, shorts *peak) {
    for (int c = 0; c < columns; c++) {
        sums total[GROUP][2];
        UNROLL for (int r = 0; r < GROUP; r++)
            total[r][0] = total[r][1] = same_sum(1 << (W2V_AXIS_BITS - 1));
        for (int k = 0; k < pairs; k++, axes += 2)
            UNROLL for (int r = 0; r < GROUP; r++)
                UNROLL for (int half = 0; half < 2; half++)
                    total[r][half] =
                        multiply_add(total[r][half], axes[half], same_pair(from[r][k]));
        UNROLL for (int r = 0; r < GROUP; r++) {
            to[r][c] = narrow(total[r][0], total[r][1], W2V_AXIS_BITS);
            *peak = with_peak_of(*peak, to[r][c]);
        }
    }
}

static TARGET int rotate_rows(int16_t *rows, size_t count, int size, const int16_t *axes,
                              void *scratch) {
    int columns = columns_for(size), pairs = (size + 1) / 2, stride = (size + 31) / 32 * 32;
    int16_t *copies = scratch;
    shorts *axis_pairs = (shorts *)(copies + GROUP * stride), *at = axis_pairs, peak = {0};
    for (int c = 0; c < columns; c++)
        for (int k = 0; k < pairs; k++) {
            const shorts *first = (const shorts *)(axes + 2 * k * stride) + c;
            *at++ = interleave(*first, first[stride / WIDTH], 0);
            *at++ = interleave(*first, first[stride / WIDTH], 1);
        }
    for (size_t first = 0; first < count; first += GROUP) {
        const pair *from[GROUP];
        shorts *to[GROUP];
        for (int r = 0; r < GROUP; r++) { /* The last row is repeated to pad the last group. */
            int16_t *row = rows + (first + r < count ? first + r : count - 1) * stride;
            from[r] = memcpy(copies + r * stride, row, 2 * stride);
            to[r] = (shorts *)row;
        }
        rotate_group(from, to, axis_pairs, pairs, columns, &peak);
    }
    return largest(0, peak);
}
