/* Splits UTF-8 text at white space into word ids, and counts the words. */
#ifndef W2V_SCANNER_H
#define W2V_SCANNER_H

#include "word_table.h"

#define W2V_LINE_END UINT32_MAX /* the id of a line feed, and of the token </s> */
#define W2V_LONGEST_TOKEN 1000  /* bytes */

typedef struct {
    w2v_table table;
    int unicode_spaces;   /* split as Python's str.split does; otherwise at space, tab and LF */
    int is_cut;           /* split at `gap` and LF alone, whatever `unicode_spaces` says */
    char gap;
    int keep_blank_lines; /* if 0, consecutive line ends give only one id */
    int mark_is_word;     /* if 0, the token </s> is a line end */
    int64_t overlong;     /* the number of tokens that were skipped for being too long */
} w2v_scanner;

/* Counts the words of `text`, and writes their ids to `ids`, which must have room for `length` ids.
 * The text must hold whole tokens, and no NUL unless NUL is the `gap`. Returns the number of ids
 * written, or -1 if memory has run out. */
ptrdiff_t w2v_scan(w2v_scanner *scanner, const char *text, size_t length, uint32_t *ids);

#endif
