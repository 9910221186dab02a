/* Sums of rows, which are needed outside the gradient steps, as in composing subwords and in
 * merging the threads' copies of a row. blocks.h describes `add_rows` and `merge_copies`. */

/* These types allow any address, because the rows in a fastText file are neither aligned nor
 * padded. */
typedef float loose_vec __attribute__((vector_size(4 * WIDTH), may_alias, aligned(1)));
typedef float loose_float __attribute__((may_alias, aligned(1)));

INLINE void add_strip(float *sum, const w2v_list *list, size_t c, const int width) {
    const char *first = list->rows + c * sizeof(vec);
    const int ahead = width > 2 * VECS_PER_LINE ? 8 : 24;
    vec total[8];
    UNROLL for (int k = 0; k < width; k++) total[k] = ((loose_vec *)sum)[c + k];
    for (const uint32_t *row = list->start; row < list->stop; row++) {
        const char *later = first + row[list->end - row > ahead ? ahead : 0] * list->stride;
        const loose_vec *now = (const loose_vec *)(first + *row * list->stride);
        UNROLL for (int k = 0; k < width; k++) {
            if (k % VECS_PER_LINE == 0) __builtin_prefetch(later + k * sizeof(vec));
            total[k] += now[k];
        }
    }
    UNROLL for (int k = 0; k < width; k++) ((loose_vec *)sum)[c + k] = total[k];
}

static TARGET void add_rows(float *sum, const w2v_list *list) {
    size_t columns = list->width / WIDTH, rest = columns * WIDTH;
    EACH_STRIP(add_strip, sum, list);
    for (const uint32_t *row = list->start; rest < list->width && row < list->stop; row++)
        for (size_t at = rest; at < list->width; at++)
            sum[at] += ((const loose_float *)(list->rows + *row * list->stride))[at];
}

INLINE void merge_strip(float *row, const float *base, float *const *copies, int count,
                        float share, size_t c, const int width) {
    vec was[8], sum[8] = {{0}};
    UNROLL for (int k = 0; k < width; k++) was[k] = ((const vec *)base)[c + k];
    for (int i = 0; i < count; i++)
        UNROLL for (int k = 0; k < width; k++) sum[k] += ((const vec *)copies[i])[c + k] - was[k];
    UNROLL for (int k = 0; k < width; k++) ((vec *)row)[c + k] += share * sum[k];
}

static TARGET void merge_copies(float *row, const float *base, size_t size, float *const *copies,
                                int count, float share) {
    size_t columns = (size + WIDTH - 1) / WIDTH;
    EACH_STRIP(merge_strip, row, base, copies, count, share);
}
