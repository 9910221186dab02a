/* A hash table that numbers words in order of first appearance, and counts them. */
#ifndef W2V_WORD_TABLE_H
#define W2V_WORD_TABLE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define W2V_NO_WORD UINT32_MAX
#define W2V_SHORT_WORD 15
#define W2V_BATCH 64

/* A word of up to 15 bytes is its own key, so that a lookup compares two integers and follows
 * no pointer. A longer word's key is its hash and length, with the top byte set. */
typedef struct {
    uint64_t low, high;
} w2v_key;

typedef struct {
    w2v_key key;
    const char *start;
    size_t length;
} w2v_token;

typedef struct {
    w2v_key key;
    int64_t count;
    size_t start; /* the word's offset in the table's `text` */
} w2v_entry;

/* A struct that is filled with zeros is a valid empty table. */
typedef struct {
    uint32_t *slots; /* id + 1, or 0 if free; linear probing */
    size_t slot_mask;
    w2v_entry *entries;
    size_t size, capacity;
    char *text; /* the words in order, a line feed after each */
    size_t text_size, text_capacity;
} w2v_table;

void w2v_table_free(w2v_table *table);

/* Returns a word's key. The word must not contain a NUL byte. */
w2v_key w2v_key_of(const char *word, size_t length);

/* Looks up at most W2V_BATCH tokens, inserts those that are new, and writes their ids to `ids`. An
 * empty token gets W2V_NO_WORD. Tokens come in batches so that the cache misses of their lookups
 * overlap. Returns 0 if memory or ids have run out. */
int w2v_table_intern(w2v_table *table, const w2v_token *tokens, size_t count, uint32_t *ids);

static inline size_t w2v_word_length(const w2v_table *table, size_t id) {
    size_t end = id + 1 < table->size ? table->entries[id + 1].start : table->text_size;
    return end - table->entries[id].start - 1;
}

static inline size_t w2v_home_slot(const w2v_table *table, w2v_key key) {
    uint64_t mixed = key.low * 0x9e3779b97f4a7c15u + key.high * 0xc2b2ae3d27d4eb4fu;
    return (size_t)(((mixed ^ mixed >> 32) * 0xd6e8feb86659fd93u) >> 32) & table->slot_mask;
}

#endif
