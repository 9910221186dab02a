/* Scans rows of 8-bit codes, to find the rows that may be among a query's nearest neighbours. */

typedef uint16_t unsigned_shorts __attribute__((vector_size(2 * WIDTH), may_alias));

/* Scores WIDTH rows against `count` queries. Returns a mask of the rows that may be neighbours: the
 * rows whose score for some query is above that query's threshold in `scan->bars`. */
INLINE shorts scan_part(w2v_scan *scan, const shorts *codes, int part, int first, const int count) {
    sums total[GROUP][2];
    EACH_ROW total[r][0] = total[r][1] = same_sum(0);
    const pair *queries = (const pair *)scan->queries + 2 * first;
    for (int quad = 0; quad < scan->quads; quad++) {
        shorts even[2], odd[2];
        UNROLL for (int half = 0; half < 2; half++) {
            shorts both = codes[2 * part + half];
            even[half] = (shorts)((unsigned_shorts)both << 8) >> 8, odd[half] = both >> 8;
        }
        EACH_ROW UNROLL for (int half = 0; half < 2; half++) {
            sums so_far = multiply_add(total[r][half], even[half], same_pair(queries[2 * r]));
            total[r][half] = multiply_add(so_far, odd[half], same_pair(queries[2 * r + 1]));
        }
        codes += 2 * W2V_SCAN_ROWS / WIDTH, queries += 2 * W2V_SCAN_QUERIES;
    }
    shorts is_above = {0};
    EACH_ROW {
        shorts scores = in_order(narrow(total[r][0], total[r][1], W2V_SCAN_SHIFT));
        memcpy(&scan->scores[first + r][part * WIDTH], &scores, sizeof scores);
        is_above |= scores > same_short(scan->bars[first + r]);
    }
    return is_above;
}

static TARGET size_t scan_rows(w2v_scan *scan, size_t block, size_t stop) {
    for (; block < stop; block++) {
        const shorts *codes =
            (const shorts *)(scan->codes + block * scan->quads * 4 * W2V_SCAN_ROWS);
        shorts is_above = {0};
        for (int part = 0; part < W2V_SCAN_ROWS / WIDTH; part++)
            if (scan->count == 1) is_above |= scan_part(scan, codes, part, 0, 1);
            else
                for (int first = 0; first < scan->count; first += GROUP)
                    is_above |= scan_part(scan, codes, part, first, GROUP);
        uint64_t words[WIDTH / 4], any = 0;
        memcpy(words, &is_above, sizeof words);
        UNROLL for (int i = 0; i < WIDTH / 4; i++) any |= words[i];
        if (any) break;
    }
    return block;
}
