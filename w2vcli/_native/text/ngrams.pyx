"""Character n-grams and their hashes, as fastText defines them."""

import numpy as np

from libc.stdint cimport int8_t, int64_t, uint32_t


cdef inline uint32_t hashed(uint32_t value, char byte) noexcept nogil:
    """Takes one step of FNV-1a. Unlike standard FNV-1a, fastText sign-extends the byte."""
    return (value ^ <uint32_t><int8_t>byte) * 16777619u


cdef Py_ssize_t hash_word(const char *word, const char *end, int shortest, int longest,
                          bint edges_only, uint32_t *hashes) noexcept nogil:
    """Writes the n-gram hashes of a word that is wrapped in < and >, and returns their count."""
    cdef const char *start = word
    cdef const char *at
    cdef uint32_t value
    cdef Py_ssize_t count = 0
    cdef int length
    cdef bint at_edge
    while start < end:
        if start[0] & 0xc0 != 0x80:
            value, at, length = 2166136261u, start, 0
            while at < end and length < longest:
                value = hashed(value, at[0])
                at += 1
                if at == end or at[0] & 0xc0 != 0x80:
                    length += 1
                    at_edge = start == word or at == end
                    if length >= shortest and (length > 1 if at_edge else not edges_only):
                        hashes[count] = value
                        count += 1
        start += 1
    return count


def hash_ngrams(list words, int shortest, int longest, bint edges_only=False):
    """Returns the hashes of the words' n-grams as CSR arrays: the starts, and the hashes.

    Args:
        words: The words in UTF-8. As in fastText, </s> has no n-grams.
        shortest: The length of the shortest n-gram, in characters.
        longest: The length of the longest n-gram, in characters.
        edges_only: Whether to hash only the n-grams at the start or the end of a word.
    """
    cdef bytes text = b"<%b>" % b"><".join(words)
    cdef const char *at = text
    cdef int64_t[::1] starts = np.zeros(len(words) + 1, np.int64)
    cdef uint32_t[::1] hashes = np.empty(len(text) * (longest - shortest + 1), np.uint32)
    cdef Py_ssize_t i, length, count = 0
    cdef bytes word
    for i, word in enumerate(words):
        length = len(word) + 2
        if word != b"</s>":
            count += hash_word(at, at + length, shortest, longest, edges_only, &hashes[0] + count)
        starts[i + 1] = count
        at += length
    return np.asarray(starts), np.asarray(hashes)[:count]
