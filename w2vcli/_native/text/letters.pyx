"""Rewrites text as UTF-8 for the scanner, one character at a time and without the GIL.

Python is asked what a character becomes when it is first met. Only the rules that depend on a
character's neighbours are written here.
"""

import numpy as np

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy


cpdef enum Trait:
    GAP = 1  # ends a token
    CASED = 2
    CASE_IGNORABLE = 4
    LETTER_I = 8
    JOINER = 16  # is dropped at the edge of a token
    DOT = 32  # is dropped after an i
    SIGMA = 64  # is ς at the end of a word
    MARK = 128  # is dropped at the start of a token
    BRIDGE = 256  # ends a token, unless it is between two LETTERs
    LETTER = 512
    HEBREW_BRIDGE = 1024  # ends a token, unless it is between two HEBREW letters
    HEBREW = 2048

cdef enum:
    ANY_BRIDGE = BRIDGE | HEBREW_BRIDGE
    LOOKS_AROUND = JOINER | DOT | SIGMA | MARK | ANY_BRIDGE
    KNOWN = 1 << 15  # Python has been asked about the character
    CODES = 0x110000
    FINAL_SIGMA = 0x3c2
    RUN = 32  # characters that are copied at once, if all are ASCII and stay as they are

cdef struct Letter:
    char[4] utf8
    uint16_t traits
    uint8_t length, is_simple

ctypedef fused Unit:
    uint8_t
    uint16_t
    uint32_t


cdef class Letters:
    """One thread's table of characters. `describe` gives a character's bytes and traits."""

    cdef Letter *letters
    cdef object describe, room
    cdef bint keeps_ascii

    def __cinit__(self, describe):
        self.describe, self.room = describe, np.empty(0, np.uint8)
        self.letters = <Letter *>calloc(CODES, sizeof(Letter))
        if not self.letters:
            raise MemoryError
        self.keeps_ascii = all([describe(chr(code))[0] == bytes([code]) for code in range(128)])

    def __dealloc__(self):
        free(self.letters)

    def rewrite(self, parts):
        """Rewrites (text, start, stop) parts of whole tokens. The next call overwrites the result.
        """
        cdef Py_ssize_t start, stop
        cdef Py_ssize_t needed = 4 * sum([stop - start for _, start, stop in parts]) + 4
        if len(self.room) < needed:
            self.room = np.empty(needed, np.uint8)
        cdef uint8_t[::1] room = self.room
        cdef char *to = <char *>&room[0]
        cdef str text
        cdef void *units
        cdef int width
        for text, start, stop in parts:
            if not 0 <= start <= stop <= len(text):
                raise IndexError(start, stop)
            units, width = PyUnicode_DATA(text), PyUnicode_KIND(text)
            with nogil:
                if width == 1:
                    to = rewrite_text(self, <uint8_t *>units + start, stop - start, to)
                elif width == 2:
                    to = rewrite_text(self, <uint16_t *>units + start, stop - start, to)
                else:
                    to = rewrite_text(self, <uint32_t *>units + start, stop - start, to)
        return self.room[:to - <char *>&room[0]]

    cdef const Letter *letter(self, uint32_t code) except NULL nogil:
        if not self.letters[code].traits & KNOWN:
            self.ask(code)
        return self.letters + code

    # A function that may take the GIL takes it on every call, so this one stands apart.
    cdef int ask(self, uint32_t code) except -1 with gil:
        cdef Letter *letter = self.letters + code
        utf8, traits = self.describe(chr(code))
        letter.length = len(utf8[:4])
        memcpy(letter.utf8, <const char *>utf8, letter.length)
        letter.traits, letter.is_simple = traits | KNOWN, not traits & LOOKS_AROUND
        return 0


cdef char *rewrite_text(Letters table, const Unit *text, Py_ssize_t length,
                        char *to) except NULL nogil:
    cdef const Letter *letters = table.letters
    cdef const Letter *letter
    cdef const char *first = to
    cdef Py_ssize_t run, start, at, decided = 0
    cdef bint is_loose = False, keeps_ascii = table.keeps_ascii
    for run in range((length + RUN - 1) // RUN):
        start = run * RUN
        if keeps_ascii and start + RUN <= length and copy_ascii(text + start, to):
            to += RUN
            continue
        for at in range(start, min(start + RUN, length)):
            letter = letters + text[at]
            if not letter.is_simple:
                if not letter.traits & KNOWN:
                    table.ask(text[at])
                if letter.traits & (MARK | JOINER) and (to == first or (to - 1)[0] in b" \n"):
                    continue
                elif letter.traits & ANY_BRIDGE:
                    if not is_bridging(table, text, length, at):
                        letter = table.letter(32)
                elif letter.traits & JOINER:
                    if at >= decided:  # once for a whole run of joiners
                        decided = neighbor(table, text, length, at, 1, JOINER)
                        is_loose = (GAP | ANY_BRIDGE) & traits_beside(table, text, length, at, 1,
                                                                      JOINER)
                    if is_loose:
                        continue
                elif letter.traits & DOT:
                    if traits_beside(table, text, length, at, -1, 0) & LETTER_I:
                        continue
                elif letter.traits & SIGMA:
                    if CASED & (traits_beside(table, text, length, at, -1, CASE_IGNORABLE)
                                & ~traits_beside(table, text, length, at, 1, CASE_IGNORABLE)):
                        letter = table.letter(FINAL_SIGMA)
            memcpy(to, letter.utf8, 4)
            to += letter.length
    return to


cdef inline bint copy_ascii(const Unit *text, char *to) noexcept nogil:
    cdef char[RUN] narrow
    cdef Unit bits = 0
    cdef int at
    for at in range(RUN):
        narrow[at] = <char>text[at]
        bits |= text[at]
    memcpy(to, narrow, RUN)
    return bits < 128


cdef int is_bridging(Letters table, const Unit *text, Py_ssize_t length,
                     Py_ssize_t at) except -1 nogil:
    cdef int side = LETTER if table.letters[text[at]].traits & BRIDGE else HEBREW
    return (side & traits_beside(table, text, length, at, -1, MARK)
            & traits_beside(table, text, length, at, 1, 0))


cdef Py_ssize_t neighbor(Letters table, const Unit *text, Py_ssize_t length, Py_ssize_t at,
                         int step, int skipped) except -2 nogil:
    """Returns the next position whose character is neither dropped nor has a `skipped` trait."""
    cdef const Letter *letter
    at += step
    while 0 <= at < length:
        letter = table.letter(text[at])
        if letter.length and not letter.traits & skipped:
            break
        if letter.traits & ANY_BRIDGE and not is_bridging(table, text, length, at):
            break
        at += step
    return at


cdef int traits_beside(Letters table, const Unit *text, Py_ssize_t length, Py_ssize_t at,
                       int step, int skipped) except -1 nogil:
    at = neighbor(table, text, length, at, step, skipped)
    return table.letter(text[at]).traits if 0 <= at < length else GAP
