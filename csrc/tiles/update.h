/* The tile update for every instruction set. The file that includes this header must first define
 * TARGET, and include one `ops_*.h`. */
#include "step.h"

#include "skip_gram.h"

#include "cbow.h"

#include "rotate.h"

#include "scan.h"

static TARGET int merge_copies(int16_t *row, const int16_t *base, int size, int16_t *const *copies,
                               int count, int share) {
    shorts difference = same_pair(pair_of(share, -share));
    shorts *values = (shorts *)row, peak = {0};
    for (int c = 0; c < columns_for(size); c++) {
        sums total[2] = {same_sum(1 << 11), same_sum(1 << 11)};
        for (int i = 0; i < count; i++)
            UNROLL for (int half = 0; half < 2; half++) {
                shorts both = interleave(((shorts *)copies[i])[c], ((const shorts *)base)[c], half);
                total[half] = multiply_add(total[half], both, difference);
            }
        add_change(values + c, narrow(total[0], total[1], 12), &peak);
    }
    return largest(0, peak);
}

#define TILE_KERNEL {train_skip_gram, train_cbow, merge_copies, rotate_rows, scan_rows, WIDTH}
