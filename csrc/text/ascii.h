/* Tests 16 characters at once, with the vector extension that gcc and clang have for every CPU. */
#ifndef W2V_ASCII_H
#define W2V_ASCII_H

#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define W2V_RUN 16

typedef uint8_t w2v_bytes __attribute__((vector_size(W2V_RUN)));
typedef uint16_t w2v_shorts __attribute__((vector_size(2 * W2V_RUN)));
typedef uint32_t w2v_ints __attribute__((vector_size(4 * W2V_RUN)));

/* Returns the next 16 characters, of `width` bytes each, as one byte each. A character outside
 * ASCII gives a byte whose top bit is set. */
static inline w2v_bytes w2v_narrowed(const void *text, size_t width) {
    w2v_bytes bytes;
    w2v_shorts shorts;
    w2v_ints ints;
    if (width == 1) return *(w2v_bytes *)memcpy(&bytes, text, sizeof bytes);
    if (width == 2) {
        memcpy(&shorts, text, sizeof shorts);
    } else {
        memcpy(&ints, text, sizeof ints);
        shorts = __builtin_convertvector(ints | (ints >> 16 << 8), w2v_shorts);
    }
    w2v_bytes high = __builtin_convertvector(shorts >> 8, w2v_bytes);
    return __builtin_convertvector(shorts, w2v_bytes) | (w2v_bytes)(high != 0);
}

/* Packs 16 flags, each of which is 0 or 255, into one bit each. */
static inline uint64_t w2v_bits(w2v_bytes flags) {
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)flags);
#else
    uint64_t halves[2];
    memcpy(halves, &flags, sizeof halves);
    for (int half = 0; half < 2; half++)
        halves[half] = (halves[half] & 0x8080808080808080u) * 0x0002040810204081u >> 56;
    return halves[0] | halves[1] << 8;
#endif
}

/* Returns how many consecutive characters at the start of `text` are ASCII letters, digits, spaces
 * or line feeds, up to 16. `width` is the number of bytes that a character takes. */
static inline int w2v_plain_ascii(const void *text, size_t width) {
    w2v_bytes bytes = w2v_narrowed(text, width);
    uint64_t others = w2v_bits((w2v_bytes)(((bytes | 32) - 'a' > 25) & (bytes - '0' > 9) &
                                           (bytes != ' ') & (bytes != '\n')));
    return others ? __builtin_ctzll(others) : W2V_RUN;
}

#endif
