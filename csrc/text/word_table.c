#include "word_table.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 1024, SLOTS_PER_ENTRY = 2 };
#define MOST_WORDS ((size_t)1 << 31)

void w2v_table_free(w2v_table *table) {
    free(table->slots);
    free(table->entries);
    free(table->text);
    memset(table, 0, sizeof *table);
}

w2v_key w2v_key_of(const char *word, size_t length) {
    w2v_key key = {0, 0};
    if (length <= W2V_SHORT_WORD) {
        memcpy(&key, word, length);
        return key;
    }
    for (size_t at = 0; at < length; at += 8) {
        uint64_t part;
        memcpy(&part, word + (at + 8 <= length ? at : length - 8), 8);
        key.low = (key.low ^ part) * 0x9e3779b97f4a7c15u;
        key.low ^= key.low >> 29;
    }
    key.high = (uint64_t)0xff << 56 | length;
    return key;
}

static int grow_entries(w2v_table *table) {
    size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    if (capacity > MOST_WORDS) return 0;
    w2v_entry *entries = realloc(table->entries, capacity * sizeof *entries);
    if (!entries) return 0;
    table->entries = entries;
    uint32_t *slots = calloc(SLOTS_PER_ENTRY * capacity, sizeof *slots);
    if (!slots) return 0;
    free(table->slots);
    table->slots = slots;
    table->slot_mask = SLOTS_PER_ENTRY * capacity - 1;
    table->capacity = capacity;
    /* Words with low ids tend to be frequent. They are inserted first, so that they get the slots
     * that they hash to and need no probing. */
    for (size_t id = 0; id < table->size; id++) {
        size_t slot = w2v_home_slot(table, entries[id].key);
        while (slots[slot]) slot = (slot + 1) & table->slot_mask;
        slots[slot] = (uint32_t)id + 1;
    }
    return 1;
}

static int append_text(w2v_table *table, const char *word, size_t length) {
    size_t needed = table->text_size + length + 1;
    if (needed > table->text_capacity) {
        char *text = realloc(table->text, 2 * needed);
        if (!text) return 0;
        table->text = text;
        table->text_capacity = 2 * needed;
    }
    memcpy(table->text + table->text_size, word, length);
    table->text[needed - 1] = '\n';
    table->text_size = needed;
    return 1;
}

static inline uint32_t intern(w2v_table *table, const w2v_token *token) {
    const char *word = token->start;
    size_t length = token->length;
    if (table->size == table->capacity && !grow_entries(table)) return W2V_NO_WORD;
    size_t slot = w2v_home_slot(table, token->key);
    for (; table->slots[slot]; slot = (slot + 1) & table->slot_mask) {
        uint32_t id = table->slots[slot] - 1;
        const w2v_entry *entry = table->entries + id;
        if (entry->key.low == token->key.low && entry->key.high == token->key.high &&
            (length <= W2V_SHORT_WORD || !memcmp(table->text + entry->start, word, length)))
            return id;
    }
    size_t start = table->text_size;
    if (!append_text(table, word, length)) return W2V_NO_WORD;
    table->entries[table->size] = (w2v_entry){token->key, 0, start};
    table->slots[slot] = (uint32_t)++table->size;
    return (uint32_t)table->size - 1;
}

int w2v_table_intern(w2v_table *table, const w2v_token *tokens, size_t count, uint32_t *ids) {
    if (table->slots) {
        size_t homes[W2V_BATCH];
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(table->slots + (homes[i] = w2v_home_slot(table, tokens[i].key)));
        for (size_t i = 0; i < count; i++) {
            uint32_t slot = table->slots[homes[i]];
            __builtin_prefetch(table->entries + slot - (slot > 0));
        }
    }
    for (size_t i = 0; i < count; i++) {
        ids[i] = tokens[i].length ? intern(table, tokens + i) : W2V_NO_WORD;
        if (ids[i] == W2V_NO_WORD && tokens[i].length) return 0;
    }
    return 1;
}
