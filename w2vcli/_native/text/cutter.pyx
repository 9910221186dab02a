"""Finds the tokens of prose by an automaton, without the GIL.

Most of a text is plain words with spaces between them, and perhaps a comma or the like after them.
Those need no rule, so the automaton runs only from the start of a word that has another character.
"""

import numpy as np

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport calloc, free, malloc

cdef extern from "text/ascii.h" nogil:
    enum: W2V_RUN
    int w2v_plain_ascii(const void *text, size_t width)

cpdef enum Kind:
    OTHER = 0
    CLOSING = 1  # is dropped, if only others of its kind stand between it and a space
    SPACE = 2  # a space or a line feed
    MARK = 3  # is plain, unless it starts a word
    LETTER = 4  # is always plain; all letters and digits of ASCII must be of this kind

cdef enum:
    CODES = 0x110000
    KIND_BITS = 3
    KIND_MASK = (1 << KIND_BITS) - 1

ctypedef fused Unit:
    uint8_t
    uint16_t
    uint32_t


cdef class Cutter:
    """An automaton, and a table of characters. Threads may share it.

    Args:
        moves: The next state, for each state and symbol. 0 is a dead end, and 1 is the start.
        outcomes: For each state, -1 if no rule has just matched. Otherwise it is twice the number
            of characters that the rule has looked ahead, plus 1 if the match is a token.
        describe: Returns a character's symbol and its `Kind`.
    """

    cdef uint16_t *characters  # each one's column and kind, or 0 until Python has been asked
    cdef const int32_t[::1] table
    cdef int32_t row_length
    cdef object describe

    def __cinit__(self, moves, outcomes, describe):
        # A state becomes the offset of its row, which starts with its outcome.
        self.row_length = moves.shape[1] + 1
        self.table = np.column_stack([outcomes, moves * self.row_length]).astype(np.int32).ravel()
        self.describe = describe
        self.characters = <uint16_t *>calloc(CODES, sizeof(uint16_t))
        if not self.characters:
            raise MemoryError
        for code in range(128):
            self.ask(code)

    def __dealloc__(self):
        free(self.characters)

    def spans(self, str text not None, Py_ssize_t start, Py_ssize_t stop):
        """Returns the start and the stop of each part of text[start:stop] that is kept.

        A part is one token, or several with white space between them. Every line feed is in a part.
        """
        if not 0 <= start <= stop <= len(text):
            raise IndexError(start, stop)
        cdef void *units = PyUnicode_DATA(text)
        cdef int width = PyUnicode_KIND(text)
        cdef Py_ssize_t count
        # Little of this is used. NumPy would ask for huge pages, which take long to clear.
        cdef int64_t *spans = <int64_t *>malloc(2 * (stop - start + 1) * sizeof(int64_t))
        if not spans:
            raise MemoryError
        try:
            with nogil:
                if width == 1:
                    count = cut(self, <uint8_t *>units, start, stop, spans)
                elif width == 2:
                    count = cut(self, <uint16_t *>units, start, stop, spans)
                else:
                    count = cut(self, <uint32_t *>units, start, stop, spans)
            found = (<char *>spans)[:2 * count * sizeof(int64_t)]
        finally:
            free(spans)
        return np.frombuffer(found, np.int64).reshape(-1, 2)

    # A function that may take the GIL takes it on every call, so this one stands apart.
    cdef int ask(self, uint32_t code) except -1 with gil:
        symbol, kind = self.describe(chr(code))
        self.characters[code] = (symbol + 1) << KIND_BITS | kind
        return 0


cdef Py_ssize_t cut(Cutter cutter, const Unit *text, Py_ssize_t start, Py_ssize_t length,
                    int64_t *spans) except -1 nogil:
    cdef const uint16_t *characters = cutter.characters
    cdef Py_ssize_t plain_from, stop, at = start, count = 0
    cdef bint keeps = False
    while True:
        plain_from = at
        at = end_of_plain(characters, text, length, at)
        if at == length:
            break
        stop = at
        while stop < length and characters[text[stop]] & KIND_MASK == CLOSING:
            stop += 1
        keeps = False
        if stop == at or stop == length or characters[text[stop]] & KIND_MASK != SPACE:
            while at > plain_from and text[at - 1] > 32:
                at -= 1
            stop = end_of_match(cutter, text, length, at, &keeps)
        spans[2 * count], spans[2 * count + 1] = start, stop if keeps else at
        count += start < spans[2 * count + 1]
        start = at = stop + (stop < length and text[stop] == 32)
    spans[2 * count], spans[2 * count + 1] = start, length
    return count + (start < length)


cdef inline Py_ssize_t end_of_plain(const uint16_t *characters, const Unit *text,
                                    Py_ssize_t length, Py_ssize_t at) noexcept nogil:
    """Returns where the plain words and spaces end that start here. A new character is not plain.
    """
    cdef int kind, before = SPACE, count
    cdef Py_ssize_t start = at
    while at + W2V_RUN <= length:
        count = w2v_plain_ascii(text + at, sizeof(Unit))
        at += count
        if count < W2V_RUN:
            if text[at] < 128:
                return at
            break
    if at > start:
        before = characters[text[at - 1]] & KIND_MASK
    while at < length:
        kind = characters[text[at]] & KIND_MASK
        if (kind < SPACE) | ((kind == MARK) & (before == SPACE)):  # one branch, which is rare
            break
        before = kind
        at += 1
    return at


cdef inline Py_ssize_t end_of_match(Cutter cutter, const Unit *text, Py_ssize_t length,
                                    Py_ssize_t start, bint *keeps) except -1 nogil:
    """Applies the rules. If none matches, one character is dropped. A space follows the text."""
    cdef const int32_t *table = &cutter.table[0]
    cdef size_t state = cutter.row_length
    cdef int32_t outcome = 0
    cdef Py_ssize_t at = start, stop = start + 1
    cdef const uint16_t *characters = cutter.characters
    cdef const int32_t *column
    cdef uint32_t code
    while state and at <= length:
        code = text[at] if at < length else 32
        if not characters[code]:
            cutter.ask(code)
        column = table + (characters[code] >> KIND_BITS)  # This need not wait for the state.
        state = <uint32_t>column[state]
        at += 1
        stop = at if table[state] >= 0 else stop
        outcome = table[state] if table[state] >= 0 else outcome
    keeps[0] = outcome & 1
    return min(stop - (outcome >> 1), length)
