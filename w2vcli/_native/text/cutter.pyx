"""Tokenizes prose with a finite automaton, without the GIL.

Most text is plain: words of letters and digits with spaces between them, and perhaps a comma or
similar punctuation after a word. Plain text is already split into tokens by its spaces, so a fast
path keeps its words and drops that punctuation. The automaton runs only from the start of a word
that contains some other character.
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
    CLOSING = 1  # is dropped if only other CLOSING characters stand between it and the next space
    SPACE = 2  # a space or a line feed
    MARK = 3  # a combining mark or an invisible character; is plain, unless it starts a word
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
    """The tokenizer's automaton, with a cache of each character's class. Threads may share it.

    Args:
        moves: The next state, for each state and symbol. State 0 is the dead state, and state 1 is
            the start.
        outcomes: For each state, -1 if no rule matches in that state. Otherwise the value is
            (lookahead << 1) | keep. Here, lookahead is the number of characters that were read past
            the end of the match, and keep is 1 if the match is a token and 0 if it is dropped.
        describe: Returns a character's symbol in the automaton, and the character's `Kind`.
    """

    # For each code point, this packs its column in `table` and its kind. The entry is 0 until
    # `describe` has been called for the character.
    cdef uint16_t *characters
    cdef const int32_t[::1] table
    cdef int32_t row_length
    cdef object describe

    def __cinit__(self, moves, outcomes, describe):
        # In the flat table, a state is stored as the offset of its row. A row holds the state's
        # outcome, followed by the next state for each symbol.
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
        """Returns the parts of text[start:stop] that hold tokens, as rows of (start, stop).

        A part is one token, or several tokens with white space between them. Every line feed is
        inside a part. Raises IndexError if the range is not within the text.
        """
        if not 0 <= start <= stop <= len(text):
            raise IndexError(start, stop)
        cdef void *units = PyUnicode_DATA(text)
        cdef int width = PyUnicode_KIND(text)
        cdef Py_ssize_t count
        # The buffer is sized for the worst case, and little of it is used. NumPy would allocate
        # huge pages for it, which take long to clear.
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

    # Cython takes the GIL on every call of a function that might need the GIL. So the rare call to
    # Python is kept in this separate function, and the callers run without the GIL.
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
    """Returns the end of the run of plain words and spaces that starts at `at`.

    A character that has not been described yet ends the run.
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
        if (kind < SPACE) | ((kind == MARK) & (before == SPACE)):  # a single, rarely taken branch
            break
        before = kind
        at += 1
    return at


cdef inline Py_ssize_t end_of_match(Cutter cutter, const Unit *text, Py_ssize_t length,
                                    Py_ssize_t start, bint *keeps) except -1 nogil:
    """Runs the automaton from `start`, and returns the end of the longest match.

    Sets `keeps` to whether the match is a token. If no rule matches, one character is dropped. The
    text is treated as if a space followed it.
    """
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
        # This addition does not depend on `state`, so the CPU can do it ahead of time.
        column = table + (characters[code] >> KIND_BITS)
        state = <uint32_t>column[state]
        at += 1
        stop = at if table[state] >= 0 else stop
        outcome = table[state] if table[state] >= 0 else outcome
    keeps[0] = outcome & 1
    return min(stop - (outcome >> 1), length)
