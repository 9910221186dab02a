"""Turns text into word ids and back. The long loops run without the GIL."""

import numpy as np

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

from w2vcli._native.ids cimport LINE_END_ID, UNKNOWN_ID
from w2vcli._native.random cimport mix

cdef extern from "text/scanner.h" nogil:
    enum: W2V_LONGEST_TOKEN, W2V_BATCH

    ctypedef struct w2v_key:
        pass

    ctypedef struct w2v_token:
        w2v_key key
        const char *start
        size_t length

    ctypedef struct w2v_entry:
        int64_t count
        size_t start

    ctypedef struct w2v_table:
        w2v_entry *entries
        size_t size
        char *text

    ctypedef struct w2v_scanner:
        w2v_table table
        bint unicode_spaces, keep_blank_lines, is_cut, mark_is_word
        char gap
        int64_t overlong

    void w2v_table_free(w2v_table *table)
    w2v_key w2v_key_of(const char *word, size_t length)
    bint w2v_table_intern(w2v_table *table, const w2v_token *tokens, size_t count, uint32_t *ids)
    size_t w2v_word_length(const w2v_table *table, size_t id)
    Py_ssize_t w2v_scan(w2v_scanner *scanner, const char *text, size_t length, uint32_t *ids)

cdef extern from * nogil:
    """
    #ifdef __GLIBC__
    #include <malloc.h>
    #else
    #define malloc_trim(pad) 0
    #endif
    """
    int malloc_trim(size_t pad)

LINE_END = LINE_END_ID
UNKNOWN = UNKNOWN_ID
LONGEST_TOKEN = W2V_LONGEST_TOKEN


cdef class WordTable:
    """Numbers words in order of first appearance, and counts them. It is not thread-safe.

    Args:
        unicode_spaces: Whether to split at all white space, as str.split does. Otherwise only
            spaces, tabs and line feeds separate words.
        keep_blank_lines: Whether every line end gives a LINE_END id. Otherwise consecutive line
            ends give only one.
        mark_is_word: Whether </s> is an ordinary word. Otherwise </s> is a line end.
    """

    cdef w2v_scanner scanner
    cdef char padding[128]

    def __init__(self, bint unicode_spaces=True, bint keep_blank_lines=False,
                 bint mark_is_word=False):
        self.scanner.mark_is_word = mark_is_word
        self.scanner.unicode_spaces = unicode_spaces
        self.scanner.keep_blank_lines = keep_blank_lines

    def __dealloc__(self):
        w2v_table_free(&self.scanner.table)

    def __len__(self):
        return self.scanner.table.size

    @property
    def overlong(self):
        """The number of tokens that were skipped for having more than LONGEST_TOKEN bytes."""
        return self.scanner.overlong

    def scan(self, const unsigned char[::1] text not None, bytes gap=b""):
        """Counts the words of a UTF-8 text, and returns their ids, with LINE_END for a line end.

        If `gap` is given, only that byte and line feeds separate the words, which is faster.
        """
        self.scanner.is_cut, self.scanner.gap = bool(gap), gap[0] if gap else 0
        ids = np.empty(text.shape[0] + 1, np.uint32)
        cdef uint32_t[::1] view = ids
        cdef Py_ssize_t count, length = text.shape[0]
        cdef const char *start = <const char *>&text[0] if length else <const char *>&view[0]
        with nogil:
            count = w2v_scan(&self.scanner, start, length, &view[0])
        if count < 0:
            raise MemoryError
        return ids[:count]

    def add(self, bytes text not None, const int64_t[::1] counts):
        """Adds a count to each word in `text`, inserts any new words, and returns the words' ids.

        Each word must end in a line feed. Raises ValueError if a word is empty, or if there are
        more counts than words.
        """
        cdef uint32_t[::1] ids = np.empty(counts.shape[0], np.uint32)
        cdef const char *at = text
        cdef const char *end = at + len(text)
        cdef const char *stop
        cdef w2v_token[W2V_BATCH] tokens
        cdef Py_ssize_t first = 0, i, batch
        with nogil:
            while first < counts.shape[0]:
                batch = min(counts.shape[0] - first, W2V_BATCH)
                for i in range(batch):
                    stop = <const char *>memchr(at, c'\n', end - at)
                    if not stop or stop == at:
                        raise ValueError("more counts than words, or an empty word")
                    tokens[i].key = w2v_key_of(at, stop - at)
                    tokens[i].start, tokens[i].length = at, stop - at
                    at = stop + 1
                if not w2v_table_intern(&self.scanner.table, tokens, batch, &ids[first]):
                    raise MemoryError
                first += batch
        self.add_counts(ids, counts)
        return np.asarray(ids)

    def add_counts(self, const uint32_t[::1] ids, const int64_t[::1] counts):
        """Adds the counts to the words that have these ids."""
        cdef Py_ssize_t i
        for i in range(ids.shape[0]):
            self.scanner.table.entries[ids[i]].count += counts[i]

    def counts(self):
        """Returns a new array with the count of each word, indexed by id."""
        cdef int64_t[::1] counts = np.empty(len(self), np.int64)
        cdef Py_ssize_t i
        for i in range(counts.shape[0]):
            counts[i] = self.scanner.table.entries[i].count
        return np.asarray(counts)

    def text_of(self, const uint32_t[::1] ids, const unsigned char[::1] marks=None):
        """Returns the words that have these ids, as one bytes object.

        Args:
            ids: The word ids. For LINE_END, only the separator is written.
            marks: For each id, the separator byte to write after the word, or 0 for no separator.
                By default, every separator is a line feed.

        Raises:
            IndexError: An id is not in the table.
        """
        cdef const w2v_table *table = &self.scanner.table
        cdef Py_ssize_t i, size = 0
        cdef size_t length
        with nogil:
            for i in range(ids.shape[0]):
                if ids[i] != LINE_END_ID:
                    if ids[i] >= table.size:
                        raise IndexError(ids[i])
                    size += w2v_word_length(table, ids[i])
                size += marks is None or marks[i] != 0
        text = PyBytes_FromStringAndSize(NULL, size)
        cdef char *to = text
        with nogil:
            for i in range(ids.shape[0]):
                if ids[i] != LINE_END_ID:
                    length = w2v_word_length(table, ids[i])
                    memcpy(to, table.text + table.entries[ids[i]].start, length)
                    to += length
                if marks is None or marks[i]:
                    to[0] = c'\n' if marks is None else marks[i]
                    to += 1
        return text

    def hashes(self, uint64_t base):
        """Returns two arrays: each word's polynomial hash, and `base` to the power of its length.

        The hash of two joined words a and b is then hash[a] * power[b] + hash[b], modulo 2^64.
        """
        cdef const w2v_table *table = &self.scanner.table
        cdef uint64_t[::1] values = np.zeros(table.size, np.uint64)
        cdef uint64_t[::1] powers = np.ones(table.size, np.uint64)
        cdef size_t i, at, start
        for i in range(table.size):
            start = table.entries[i].start
            for at in range(start, start + w2v_word_length(table, i)):
                values[i] = values[i] * base + <unsigned char>table.text[at]
                powers[i] *= base
        return np.asarray(values), np.asarray(powers)


def release_free_memory():
    """Returns the free parts of glibc's heap to the operating system.

    Without this, the heap would grow with the size of the corpus.
    """
    with nogil:
        malloc_trim(0)


def renumber(uint32_t[::1] ids, const uint32_t[::1] new_ids, uint64_t position):
    """Replaces each id, except LINE_END, with its entry in `new_ids`, in place.

    Returns a checksum of the new ids and their positions, by which a resumed run can recognise its
    corpus. `position` is the offset of `ids` in the whole corpus. The sum of the checksums of all
    parts of a corpus, modulo 2^64, does not depend on how the corpus was divided into parts.
    """
    cdef Py_ssize_t i
    cdef uint64_t digest = 0
    with nogil:
        for i in range(ids.shape[0]):
            if ids[i] != LINE_END_ID:
                ids[i] = new_ids[ids[i]]
            digest += mix((position + i) * 0x9e3779b97f4a7c15ULL + ids[i])
    return digest
