"""Normalises text character by character, and encodes it as UTF-8 for the scanner, without the GIL.

The first time that a character occurs, a Python callback says what replaces the character, such as
its lower case or a space. The answer is cached. The same is done for a cluster, which is a
character with its combining marks. Only the rules that depend on a character's neighbours are
implemented here.
"""

import numpy as np

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from w2vcli._native.random cimport mix


cpdef enum Trait:
    GAP = 1  # ends a token
    CASED = 2
    CASE_IGNORABLE = 4
    LETTER_I = 8
    JOINER = 16  # a zero-width joiner or non-joiner; is dropped at the edge of a token
    DOT = 32  # the combining dot above (U+0307), as in a lowercased İ; is dropped after an i
    SIGMA = 64  # Σ; becomes ς at the end of a word
    MARK = 128  # a combining mark; is dropped at the start of a token
    BRIDGE = 256  # such as the dot in col·lecció; ends a token, unless it is between two LETTERs
    LETTER = 512
    HEBREW_BRIDGE = 1024  # " or '; ends a token, unless it is between two HEBREW letters
    HEBREW = 2048
    COMBINING = 4096  # is rewritten together with the character before it, as a cluster

cdef enum:
    ANY_BRIDGE = BRIDGE | HEBREW_BRIDGE
    LOOKS_AROUND = JOINER | DOT | SIGMA | MARK | ANY_BRIDGE | COMBINING
    KNOWN = 1 << 15  # `describe` has been called for the character
    CODES = 0x110000
    FINAL_SIGMA = 0x3c2
    RUN = 32  # This many characters are copied at once, if all of them are ASCII.
    LONGEST_CLUSTER = 6  # Further marks form a cluster of their own.
    CLUSTER_SLOTS = 1 << 15
    MOST_BYTES = 6  # No character of a token is rewritten to more bytes than this.

cdef struct Letter:
    char[4] utf8
    uint16_t traits
    uint8_t length, is_simple

cdef struct Cluster:
    uint64_t key  # a hash of its characters, or 0 in a free slot
    char[LONGEST_CLUSTER * MOST_BYTES] utf8
    uint8_t length

ctypedef fused Unit:
    uint8_t
    uint16_t
    uint32_t


cdef class Letters:
    """Rewrites text, and caches the replacement of each character. Each thread needs its own.

    `describe` takes a character or a cluster, and returns its replacement in UTF-8 and its `Trait`
    flags.
    """

    cdef Letter *letters
    cdef Cluster *clusters
    cdef Py_ssize_t cluster_count
    cdef object describe, room
    cdef bint keeps_ascii, lowers_ascii

    def __cinit__(self, describe):
        self.describe, self.room = describe, np.empty(0, np.uint8)
        self.letters = <Letter *>calloc(CODES, sizeof(Letter))
        self.clusters = <Cluster *>calloc(CLUSTER_SLOTS, sizeof(Cluster))
        if not self.letters or not self.clusters:
            raise MemoryError
        ascii = b"".join([describe(chr(code))[0] for code in range(128)])
        self.keeps_ascii = ascii == bytes(range(128))
        self.lowers_ascii = ascii == bytes(range(128)).lower()

    def __dealloc__(self):
        free(self.letters)
        free(self.clusters)

    def rewrite(self, parts):
        """Rewrites parts of texts into one array of UTF-8, with white space after each part.

        The next call overwrites the returned array.

        Args:
            parts: Pairs of a text and an array, whose rows are the start and the stop of a part.
                The parts must be in order, and hold whole tokens.

        Raises:
            IndexError: The parts are out of order, or reach beyond their text.
        """
        cdef Py_ssize_t needed = (MOST_BYTES + 1) * sum([len(text) for text, _ in parts]) + 2 * RUN
        if len(self.room) < needed:
            self.room = np.empty(needed, np.uint8)
        cdef uint8_t[::1] room = self.room
        cdef char *to = <char *>&room[0]
        cdef const int64_t[:, ::1] spans
        cdef str text
        cdef void *units
        cdef int width
        cdef Py_ssize_t length
        for text, spans in parts:
            units, width, length = PyUnicode_DATA(text), PyUnicode_KIND(text), len(text)
            with nogil:
                if width == 1:
                    to = rewrite_spans(self, <uint8_t *>units, length, spans, to)
                elif width == 2:
                    to = rewrite_spans(self, <uint16_t *>units, length, spans, to)
                else:
                    to = rewrite_spans(self, <uint32_t *>units, length, spans, to)
        return self.room[:to - <char *>&room[0]]

    cdef const Letter *letter(self, uint32_t code) except NULL nogil:
        if not self.letters[code].traits & KNOWN:
            self.ask(code)
        return self.letters + code

    # Cython takes the GIL on every call of a function that might need the GIL. So the rare call to
    # Python is kept in this separate function, and the callers run without the GIL.
    cdef int ask(self, uint32_t code) except -1 with gil:
        cdef Letter *letter = self.letters + code
        utf8, traits = self.describe(chr(code))
        letter.length = len(utf8[:4])
        memcpy(letter.utf8, <const char *>utf8, letter.length)
        letter.traits, letter.is_simple = traits | KNOWN, not traits & LOOKS_AROUND
        return 0

    cdef int ask_cluster(self, Cluster *cluster, const uint32_t *codes,
                         int count) except -1 with gil:
        text = "".join([chr(codes[at]) for at in range(count)])
        utf8 = self.describe(text)[0][:count * MOST_BYTES]
        cluster.length = len(utf8)
        memcpy(cluster.utf8, <const char *>utf8, cluster.length)
        return 0


cdef char *rewrite_spans(Letters table, const Unit *text, Py_ssize_t length,
                         const int64_t[:, ::1] spans, char *to) except NULL nogil:
    cdef Py_ssize_t row, start, stop = 0
    for row in range(spans.shape[0]):
        if not stop <= spans[row, 0] <= spans[row, 1] <= length:
            with gil:
                raise IndexError("the parts are out of order, or beyond the text")
        start, stop = spans[row, 0], spans[row, 1]
        if start < stop:
            to = rewrite_text(table, text + start, stop - start, length - start, to)
            to[0] = 32
            # Keep the space only if the part does not end in white space. Two separators in a row
            # would slow the scanner.
            to += text[stop - 1] != 32 and text[stop - 1] != 10
    return to


cdef inline char *rewrite_text(Letters table, const Unit *text, Py_ssize_t length,
                               Py_ssize_t readable, char *to) except NULL nogil:
    cdef const Letter *letters = table.letters
    cdef const Letter *letter
    cdef const char *first = to
    cdef Py_ssize_t start, at, done = 0, decided = 0
    cdef bint is_loose = False, copies_ascii = table.keeps_ascii or table.lowers_ascii
    while done < length:
        start, done = done, min(done + RUN, length)
        if copies_ascii and start + RUN <= readable and copy_ascii(text + start, to,
                                                                   table.lowers_ascii):
            to += done - start
            continue
        for at in range(start, done):
            letter = letters + text[at]
            if not letter.is_simple:
                if not letter.traits & KNOWN:
                    table.ask(text[at])
                if letter.traits & COMBINING:
                    if at >= decided:  # once for a whole cluster
                        to = rewrite_cluster(table, text, length, at, &decided, to)
                    done = max(done, decided)
                    continue
                elif letter.traits & (MARK | JOINER) and (to == first or (to - 1)[0] in b" \n"):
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


cdef inline bint copy_ascii(const Unit *text, char *to, bint lowers) noexcept nogil:
    cdef uint8_t[RUN] narrow
    cdef uint8_t shift = 32 * lowers
    cdef Unit bits = 0
    cdef int at
    for at in range(RUN):
        narrow[at] = <uint8_t>text[at]
        narrow[at] += shift if <uint8_t>(narrow[at] - 65) < 26 else 0
        bits |= text[at]
    memcpy(to, narrow, RUN)
    return bits < 128


cdef char *rewrite_cluster(Letters table, const Unit *text, Py_ssize_t length, Py_ssize_t at,
                           Py_ssize_t *stop, char *to) except NULL nogil:
    """Rewrites the cluster whose first combining character is at `at`, and sets `stop` to its end.

    A character is simple if its replacement does not depend on its neighbours. If a simple
    character precedes `at`, that character has already been written, and its output is replaced as
    part of the cluster.
    """
    cdef uint32_t[LONGEST_CLUSTER] codes
    cdef uint64_t key = 0
    cdef int count = 0
    cdef Py_ssize_t start = at
    # `copy_ascii` does not fill the cache, so the previous character may be missing from the cache.
    # `table.letter` adds the character if necessary.
    if at and table.letter(text[at - 1]).is_simple:
        at -= 1
        to -= table.letters[text[at]].length
    while count < LONGEST_CLUSTER and at < length and (
            at <= start or table.letter(text[at]).traits & COMBINING):
        codes[count], key = text[at], mix(key + text[at] + 1)
        count, at = count + 1, at + 1
    stop[0] = at

    # Empty the cache when it is half full. Only artificial text has this many distinct clusters.
    if 2 * table.cluster_count == CLUSTER_SLOTS:
        memset(table.clusters, 0, CLUSTER_SLOTS * sizeof(Cluster))
        table.cluster_count = 0
    cdef size_t slot = key % CLUSTER_SLOTS
    while table.clusters[slot].key not in (key | 1, 0):
        slot = (slot + 1) % CLUSTER_SLOTS
    cdef Cluster *cluster = table.clusters + slot
    if not cluster.key:
        table.ask_cluster(cluster, codes, count)
        cluster.key = key | 1
        table.cluster_count += 1
    memcpy(to, cluster.utf8, sizeof(cluster.utf8))
    return to + cluster.length


cdef int is_bridging(Letters table, const Unit *text, Py_ssize_t length,
                     Py_ssize_t at) except -1 nogil:
    cdef int side = LETTER if table.letters[text[at]].traits & BRIDGE else HEBREW
    return (side & traits_beside(table, text, length, at, -1, MARK)
            & traits_beside(table, text, length, at, 1, 0))


cdef Py_ssize_t neighbor(Letters table, const Unit *text, Py_ssize_t length, Py_ssize_t at,
                         int step, int skipped) except -2 nogil:
    """Returns the position of the nearest character in the direction `step`, which is 1 or -1.

    Characters that are dropped, or that have one of the `skipped` traits, are passed over.
    """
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
