#include "scanner.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "w2vcli needs a little-endian CPU"
#endif

#define EVERY_BYTE(value) (0x0101010101010101u * (value))
#define SENTENCE_MARK 0x3e732f3cu /* "</s>" */

/* The length of the white space character at `at`, or 0. */
static inline size_t space_length(const unsigned char *at, size_t left, int unicode, int is_cut) {
    unsigned first = at[0];
    if (is_cut) return first == 0 || first == '\n';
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

/* The top bit of the first byte that is not printable ASCII is the lowest bit set. */
static inline uint64_t unusual_bytes(uint64_t bytes) {
    return ((bytes - EVERY_BYTE(0x21)) | bytes) & EVERY_BYTE(0x80);
}

/* Reads a short ASCII word that ends in `gap` or LF, with no branch on its length: word
 * lengths are random, and a loop over the bytes mispredicts once a word. */
static inline int read_plain_word(const char *at, char gap, w2v_token *word) {
    w2v_key key;
    memcpy(&key, at, sizeof key);
    uint64_t low = unusual_bytes(key.low), high = unusual_bytes(key.high) | (uint64_t)1 << 63;
    uint64_t past_low = -(uint64_t)(low == 0);
    word->key.low = key.low & (((low & -low) >> 7) - 1);
    word->key.high = key.high & (((high & -high) >> 7) - 1) & past_low;
    word->length = (size_t)__builtin_ctzll(low | (high & past_low)) / 8 + (8 & past_low);
    word->start = at;
    return word->length && (at[word->length] == gap || at[word->length] == '\n');
}

/* Reads a batch of tokens, and moves `position` past them. A line end has the length 0. */
static size_t read_tokens(w2v_scanner *scanner, const char **position, const char *end,
                          w2v_token *tokens) {
    const char *at = *position;
    int unicode = scanner->unicode_spaces, is_cut = scanner->is_cut;
    char gap = is_cut ? 0 : ' ';
    size_t count = 0;
    while (count < W2V_BATCH && at < end) {
        w2v_token *next = tokens + count;
        if (end - at >= 16 && read_plain_word(at, gap, next)) {
            at += next->length;
            count++;
            if (__builtin_expect(*at == gap, 1)) at++;
            continue;
        }
        const char *start = at;
        size_t space = 0;
        while (at < end &&
               !(space = space_length((const unsigned char *)at, end - at, unicode, is_cut)))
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

ptrdiff_t w2v_scan(w2v_scanner *scanner, const char *text, size_t length, uint32_t *ids) {
    w2v_table *table = &scanner->table;
    const char *end = text + length;
    ptrdiff_t written = 0;
    while (text < end) {
        w2v_token tokens[W2V_BATCH];
        uint32_t found[W2V_BATCH];
        size_t count = read_tokens(scanner, &text, end, tokens);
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
