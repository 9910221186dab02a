"""Joins known phrases in a sequence of tokens, so that "new york" becomes "new_york".

If phrases overlap, the leftmost phrase wins. Among phrases with the same start, the longest wins.
"""

import numpy as np

from libc.stdint cimport uint8_t, uint32_t

cdef enum:
    FILTER_BITS = 22
    GOES_ON = 1  # A longer phrase may start with this text.
    IS_WHOLE = 2  # This text may be a complete phrase.


cdef inline uint32_t extended(uint32_t code, uint8_t byte) noexcept:
    return (code ^ (c'_' if byte == c' ' or byte == 0 else byte)) * 0x9e3779b1u


cdef class Joiner:
    """A set of phrases, in which a space and _ are equivalent.

    A table of flags, indexed by hash, rules out most text without a lookup in the set.
    """

    cdef set phrases
    cdef uint8_t[::1] filter

    def __init__(self, list phrases):
        self.phrases = {phrase.replace(b" ", b"_") for phrase in phrases}
        self.filter = np.zeros(1 << FILTER_BITS, np.uint8)
        cdef uint32_t code
        cdef uint8_t byte
        cdef bytes phrase
        for phrase in self.phrases:
            code = 0
            for byte in phrase:
                if byte == c'_':
                    self.filter[code >> (32 - FILTER_BITS)] |= GOES_ON
                code = extended(code, byte)
            self.filter[code >> (32 - FILTER_BITS)] |= IS_WHOLE

    def join(self, bytearray text, bint is_last):
        """Joins phrases in place, by replacing the NUL between their tokens with _.

        Args:
            text: Tokens, each of which ends in a NUL. No phrase reaches across a line feed.
            is_last: Whether this is the end of the input.

        Returns:
            The number of leading bytes that are final. The remaining bytes may start a phrase, and
            must be passed again with the text that follows them.
        """
        cdef uint8_t *letters = <uint8_t *><char *>text
        cdef Py_ssize_t length = len(text), start = 0, at, first_end, end
        cdef uint32_t code
        cdef uint8_t found
        while start < length:
            at, code, first_end, end = start, 0, -1, -1
            while at < length and letters[at] != c'\n':
                if letters[at] == 0:
                    found = self.filter[code >> (32 - FILTER_BITS)]
                    if first_end < 0:
                        first_end = end = at
                    elif found & IS_WHOLE and self.has(letters[start:at]):
                        end = at
                    if not found & GOES_ON:
                        break
                code = extended(code, letters[at])
                at += 1
            if at == length and not is_last:
                return start
            for at in range(first_end, end):
                if letters[at] == 0:
                    letters[at] = c'_'
            start = max(start, end) + 1
        return length

    cdef bint has(self, bytes phrase):
        return phrase.replace(b"\0", b"_").replace(b" ", b"_") in self.phrases
