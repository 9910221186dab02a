"""Splits the lines of an edge list into the names of two nodes and a weight."""

import numpy as np

from libc.float cimport FLT_MAX
from libc.string cimport memchr

from w2vcli._native.text.words import LONGEST_TOKEN

cdef extern from "text/decimal.h" nogil:
    bint w2v_read_number(const char *start, const char *end, float *value)


cdef struct Field:
    const char *start
    const char *stop
    bint is_quoted


class BadLine(Exception):
    """Its arguments are the line's place in the text, from 0, and the name of the fault."""


def split_edges(bytes text not None, int weight_field, bint is_cut, bint is_plain):
    """Returns the names, each before a NUL; the weights; and the first line with unused fields.

    Fields count from 1, and a `weight_field` of 0 means none. With `is_cut`, only a NUL ends a
    field. A plain list may have comments, blank lines and quotes. The text ends with a line feed.
    """
    cdef bytearray names = bytearray(len(text))
    cdef float[::1] weights = np.empty(text.count(b"\n") if weight_field else 0, np.float32)
    cdef char *to = names
    cdef const char *at = text
    cdef const char *end = at + len(text)
    cdef const char *line_end
    cdef Py_ssize_t line = -1, edges = 0, first_with_more = -1, longest = LONGEST_TOKEN
    cdef Field field
    while at < end:
        line += 1
        line_end = <const char *>memchr(at, c'\n', end - at)
        at = after_blanks(at)
        if is_plain and (at == line_end or at[0] in b"#%"):
            at = line_end + 1
            continue
        for _ in range(2):
            at = read_field(at, line_end, is_cut, is_plain, &field)
            if not 0 < field.stop - field.start <= longest:
                raise BadLine(line, "no name" if field.start == field.stop else "long name")
            to = write_name(to, field)
        if weight_field:
            for _ in range(weight_field - 2):
                at = read_field(at, line_end, is_cut, is_plain, &field)
            if field.start == field.stop:
                raise BadLine(line, "no weight")
            if not (w2v_read_number(field.start, field.stop, &weights[edges])
                    and 0 <= weights[edges] <= FLT_MAX):
                raise BadLine(line, "bad weight")
        elif at < line_end and first_with_more < 0:
            first_with_more = line
        edges += 1
        at = line_end + 1
    del names[to - <char *>names:]
    return names, np.asarray(weights)[:edges], None if first_with_more < 0 else first_with_more


cdef inline const char *after_blanks(const char *at) noexcept:
    while at[0] in b" \t":
        at += 1
    return at


cdef inline bint ends_field(char letter, bint is_cut) noexcept:
    return letter in b"\0\n" or (not is_cut and letter in b" \t,")


cdef const char *read_field(const char *at, const char *line_end, bint is_cut, bint is_plain,
                            Field *field) noexcept:
    """Finds the field that starts here, and returns where the next one starts."""
    cdef const char *quote = closing_quote(at, line_end) if is_plain and at[0] == c'"' else NULL
    field.is_quoted = quote and (quote[1] in b" \t" or ends_field(quote[1], is_cut))
    if field.is_quoted:
        field.start, field.stop = at + 1, quote
        at = quote + 1
    else:
        field.start = at
        while not ends_field(at[0], is_cut):
            at += 1
        field.stop = at
        while field.stop > field.start and (field.stop - 1)[0] in b" \t":
            field.stop -= 1
    at = after_blanks(at)
    return after_blanks(at + 1) if at < line_end and ends_field(at[0], is_cut) else at


cdef const char *closing_quote(const char *at, const char *line_end) noexcept:
    """Returns the quote that closes the one at `at`, or NULL. A doubled quote is text, as in CSV."""
    at += 1
    while at < line_end and at[0] != 0:
        if at[0] == c'"' and at[1] != c'"':
            return at
        at += 2 if at[0] == c'"' else 1
    return NULL


cdef inline char *write_name(char *to, Field field) noexcept:
    cdef const char *at = field.start
    while at < field.stop:
        to[0] = at[0]
        to += 1
        at += 2 if field.is_quoted and at[0] == c'"' else 1
    to[0] = 0
    return to + 1
