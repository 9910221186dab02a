#include "scanner.h"

#include "ascii.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "w2vcli needs a little-endian CPU"
#endif

#define EVERY_BYTE(value) (0x0101010101010101u * (value))
#define SENTENCE_MARK 0x3e732f3cu /* "</s>" */

/* Returns the length in bytes of the white space character at `at`, or 0 for any other
 * character. */
static inline size_t space_length(const unsigned char *at, size_t left, int unicode) {
    unsigned first = at[0];
    if (first == ' ' || first == '\n' || first == '\t') return 1;
    if (!unicode) return 0;
    if (first < ' ') return (first >= 0x0b && first <= 0x0d) || first >= 0x1c;
    if (first == 0xc2) return left >= 2 && (at[1] == 0x85 || at[1] == 0xa0) ? 2 : 0;
    if (first < 0xe1 || first > 0xe3 || left < 3) return 0;
    unsigned code = (first & 0x0f) << 12 | (at[1] & 0x3fu) << 6 | (at[2] & 0x3f);
    return code == 0x1680 || (code >= 0x2000 && code <= 0x200a) || code == 0x2028 ||
                   code == 0x2029 || code == 0x202f || code == 0x205f || code == 0x3000
               ? 3 : 0;
}

/* Finds the first of 8 bytes that is at most 0x20 (a space or a control code) or at least 0x80
 * (outside ASCII). The lowest set bit of the result is that byte's top bit. The result is 0 if
 * there is no such byte. */
static inline uint64_t unusual_bytes(uint64_t bytes) {
    return ((bytes - EVERY_BYTE(0x21)) | bytes) & EVERY_BYTE(0x80);
}

/* Reads a short ASCII word that ends in a space or LF, and returns 0 for any other text. The code
 * does not branch on the word's length. Word lengths are random, so a loop over the bytes would
 * cause one branch misprediction for each word. */
static inline int read_plain_word(const char *at, w2v_token *word) {
    w2v_key key;
    memcpy(&key, at, sizeof key);
    uint64_t low = unusual_bytes(key.low), high = unusual_bytes(key.high) | (uint64_t)1 << 63;
    uint64_t past_low = -(uint64_t)(low == 0);
    word->key.low = key.low & (((low & -low) >> 7) - 1);
    word->key.high = key.high & (((high & -high) >> 7) - 1) & past_low;
    word->length = (size_t)__builtin_ctzll(low | (high & past_low)) / 8 + (8 & past_low);
    word->start = at;
    return word->length && (at[word->length] == ' ' || at[word->length] == '\n');
}

/* Reads a batch of tokens, and moves `position` past them. A line end has the length 0. */
static size_t read_tokens(w2v_scanner *scanner, const char **position, const char *end,
                          w2v_token *tokens) {
    const char *at = *position;
    int unicode = scanner->unicode_spaces;
    size_t count = 0;
    while (count < W2V_BATCH && at < end) {
        w2v_token *next = tokens + count;
        if (end - at >= 16 && read_plain_word(at, next)) {
            at += next->length;
            count++;
            if (__builtin_expect(*at == ' ', 1)) at++;
            continue;
        }
        const char *start = at;
        size_t space = 0;
        while (at < end && !(space = space_length((const unsigned char *)at, end - at, unicode)))
            at++;
        size_t length = at - start;
        if (length > W2V_LONGEST_TOKEN) {
            scanner->overlong++;
        } else if (length || *at == '\n') {
            tokens[count++] = (w2v_token){w2v_key_of(start, length), start, length};
        }
        if (!length || (at < end && *at != '\n')) at += space;
    }
    *position = at;
    return count;
}

/* Returns a mask with a bit for each of the next 64 bytes, which is set if the byte is `gap` or LF.
 * The position just past the end of the text is also set. */
static inline uint64_t token_ends(const char *at, const char *end, char gap) {
    char padded[64];
    size_t left = (size_t)(end - at);
    if (left < 64) at = memcpy(memset(padded, 1, 64), at, left);
    uint64_t ends = left < 64 ? (uint64_t)1 << left : 0;
    for (int run = 0; run < 64; run += W2V_RUN) {
        w2v_bytes bytes = w2v_narrowed(at + run, 1);
        ends |= w2v_bits((w2v_bytes)((bytes == (uint8_t)gap) | (bytes == '\n'))) << run;
    }
    return ends;
}

/* Like `read_tokens`, for text in which only the byte `gap` and LF end a token. All token ends in
 * 64 bytes are found at once, so the CPU need not finish one token before it starts the next. */
static size_t read_cut_tokens(w2v_scanner *scanner, const char **position, const char *end,
                              w2v_token *tokens) {
    static const uint64_t ONES_THEN_ZEROS[4] = {UINT64_MAX, UINT64_MAX, 0, 0};
    const char *start = *position;
    size_t count = 0;
    for (const char *block = start;; block += 64) {
        for (uint64_t ends = token_ends(block, end, scanner->gap); ends; ends &= ends - 1) {
            const char *stop = block + __builtin_ctzll(ends);
            size_t length = (size_t)(stop - start);
            w2v_key key = {0, 0}, mask;
            if (length <= W2V_SHORT_WORD && end - start >= 16) {
                memcpy(&key, start, sizeof key);
                memcpy(&mask, (const char *)ONES_THEN_ZEROS + 16 - length, sizeof mask);
                key = (w2v_key){key.low & mask.low, key.high & mask.high};
            } else if (length <= W2V_LONGEST_TOKEN) {
                key = w2v_key_of(start, length);
            } else {
                scanner->overlong++, length = 0;
            }
            tokens[count] = (w2v_token){key, start, length};
            count += length > 0;
            if (stop == end) return *position = end, count;
            if (*stop == '\n') tokens[count++] = (w2v_token){{0, 0}, stop, 0};
            start = stop + 1;
            if (count + 2 > W2V_BATCH) return *position = start, count;
        }
    }
}

ptrdiff_t w2v_scan(w2v_scanner *scanner, const char *text, size_t length, uint32_t *ids) {
    w2v_table *table = &scanner->table;
    const char *end = text + length;
    ptrdiff_t written = 0;
    while (text < end) {
        w2v_token tokens[W2V_BATCH];
        uint32_t found[W2V_BATCH];
        size_t count =
            (scanner->is_cut ? read_cut_tokens : read_tokens)(scanner, &text, end, tokens);
        for (w2v_token *t = tokens; t < tokens + count; t++)
            if (t->key.low == SENTENCE_MARK && !t->key.high && !scanner->mark_is_word)
                t->length = 0;
        if (!w2v_table_intern(table, tokens, count, found)) return -1;
        for (size_t i = 0; i < count; i++) {
            if (found[i] != W2V_NO_WORD) {
                table->entries[found[i]].count++;
                ids[written++] = found[i];
            } else if (scanner->keep_blank_lines || !written || ids[written - 1] != W2V_LINE_END) {
                ids[written++] = W2V_LINE_END;
            }
        }
    }
    return written;
}
