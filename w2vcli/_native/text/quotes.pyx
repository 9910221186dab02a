"""Finds the quoted cells of CSV and TSV files that may be malformed."""

from libc.string cimport memchr


def next_odd_cell(bytes data, Py_ssize_t at, char delimiter):
    """Finds the next quoted cell that spans lines, is unclosed, or has text after its end.

    Args:
        data: Whole lines of the file.
        at: The position at which to start, which must be outside any quoted cell.
        delimiter: The byte that separates cells.

    Returns:
        The position of the opening quote and the position after the closing quote, or None if there
        is no such cell. The second position is 0 if the quote is never closed.
    """
    cdef const char *text = data
    cdef Py_ssize_t start, before, length = len(data)
    while (start := find_quote(text, at, length)) < length:
        at = start + 1
        before = start - 1
        # DuckDB, which parses the file later, allows one space before an opening quote.
        if before >= 0 and text[before] == c' ' and delimiter != c' ':
            before -= 1
        if before >= 0 and text[before] != delimiter and text[before] != c'\n':
            continue  # A quote within a cell, as in 5" disk, is read literally.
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
