"""Finds the quoted cells of CSV and TSV that need a closer look."""

from libc.string cimport memchr


def next_odd_cell(bytes data, Py_ssize_t at, char delimiter):
    """Finds the next quoted cell that spans lines, goes on after its closing quote, or has none.

    `data` is whole lines, and `at` lies outside any quoted cell. Returns the position of the
    opening quote and the position after the closing one, which is 0 if there is none. Returns None
    if there is no such cell.
    """
    cdef const char *text = data
    cdef Py_ssize_t start, before, length = len(data)
    while (start := find_quote(text, at, length)) < length:
        at = start + 1
        before = start - 1
        if before >= 0 and text[before] == c' ' and delimiter != c' ':  # DuckDB allows one space.
            before -= 1
        if before >= 0 and text[before] != delimiter and text[before] != c'\n':
            continue  # A quote within a cell, as in 5" disk, is text.
        while (at := find_quote(text, at, length) + 1) < length and text[at] == c'"':
            at += 1
        if at > length:
            return start, 0
        if (text[at] != delimiter and text[at] != c'\n') or memchr(text + start, c'\n', at - start):
            return start, at
    return None


cdef inline Py_ssize_t find_quote(const char *text, Py_ssize_t at, Py_ssize_t length) noexcept:
    cdef const char *found = <const char *>memchr(text + at, c'"', length - at)
    return found - text if found else length
