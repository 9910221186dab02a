"""Splits the lines of an edge list or an adjacency list into fields.

The delimiter and the quoting are decided beforehand, once for the whole file.
"""

import numpy as np

cimport cython
from libc.float cimport FLT_MAX
from libc.stdint cimport int64_t
from libc.string cimport memchr

from w2vcli._native.text.words import LONGEST_TOKEN

cdef extern from "text/decimal.h" nogil:
    bint w2v_read_number(const char *start, const char *end, float *value)

cdef enum:
    LONGEST_NUMBER = 64


# How to read a line such as #a,b, whose first character is a comment mark but might belong to a
# node's name. If a space follows the mark, the line is always a comment.
cpdef enum Marked:
    COMMENT
    EDGE
    # If the line has the fields of an edge, it could be a comment or an edge, and is refused as
    # ambiguous. Otherwise the line is skipped as a comment.
    DOUBTFUL


cdef struct Field:
    const char *start
    const char *stop
    bint is_quoted


class BadLine(Exception):
    """A malformed line.

    The exception's arguments are the line's offset in the text, and the name of the fault, such as
    "fields" or "bad weight".
    """


@cython.final
cdef class Splitter:
    """Splits text into fields. The text must be whole records, each ending in a line feed."""

    cdef bint[256] ends_field, is_blank, is_mark
    cdef bint has_quotes, spans_lines, is_spaced, is_strict
    cdef Marked marked
    cdef Py_ssize_t longest
    cdef const char *text
    cdef const char *end
    cdef const char *line
    cdef const char *at
    cdef bint has_more  # The line has another field.

    def __init__(self, bytes delimiter, bint has_quotes=False, bint spans_lines=False,
                 bytes marks=b"", Marked marked=COMMENT):
        """Sets how lines are split.

        Args:
            delimiter: The byte between fields. A space stands for any run of spaces and tabs.
            has_quotes: Whether a field may be enclosed in double quotes, as in CSV.
            spans_lines: Whether a quoted field may contain line feeds.
            marks: The characters that start a comment line, such as # and %.
            marked: How to read a line that starts with one of the `marks`.
        """
        self.is_spaced = delimiter == b" "
        for letter in range(256):
            self.ends_field[letter] = letter in b"\0\n" + delimiter + b"\t" * self.is_spaced
            self.is_blank[letter] = letter in b" \t" and (self.is_spaced or letter not in delimiter)
            self.is_mark[letter] = letter in marks
        self.has_quotes = has_quotes
        self.spans_lines = spans_lines
        self.marked = marked
        self.longest = LONGEST_TOKEN

    def rows(self, bytes text not None):
        """Returns (offset, fields) for each line that has a non-empty field.

        Comment lines are returned too.
        """
        cdef Field field
        cdef bytearray cell
        self.begin(text, False)
        rows = []
        while self.at < self.end:
            self.start_line()
            cells = []
            while self.has_more:
                self.read(&field)
                cell = bytearray(field.stop - field.start + 1)
                cells.append(bytes(cell[:write_name(cell, field) - <char *>cell - 1]))
            if any(cells):
                rows.append((self.line - self.text, cells))
        return rows

    def edges(self, bytes text not None, int fields, int source, int target, int weight,
              bint has_decimal_commas=False):
        """Parses an edge list.

        Args:
            text: The lines to parse.
            fields: The number of fields that a line must have. Any further fields must be empty.
            source: The index of the source node's field, counted from 0.
            target: The index of the target node's field.
            weight: The index of the weight's field, or -1 if the edges have no weights.
            has_decimal_commas: Whether weights are written as 1,5 instead of 1.5.

        Returns:
            The names of each edge's source and target, each followed by a NUL, and an array of the
            weights, which is empty if there are none.

        Raises:
            BadLine: A line is not a valid edge.
        """
        cdef bytearray names = bytearray(len(text))
        cdef float[::1] weights = np.empty(len(text) // 4 + 1 if weight >= 0 else 0, np.float32)
        cdef char *to = names
        cdef Py_ssize_t edges = 0, count, filled
        cdef Field field, first, second, number
        cdef bint is_marked
        self.begin(text, True)
        while self.next_line():
            is_marked = self.is_mark[<unsigned char>self.at[0]]
            count = filled = 0
            while self.has_more:
                self.read(&field)
                if count == source:
                    first = field
                elif count == target:
                    second = field
                elif count == weight:
                    number = field
                count += 1
                if field.start < field.stop:
                    filled = count
            if not filled and self.has_quotes:  # Spreadsheets add rows of empty cells.
                continue
            if not filled <= fields <= count:
                if is_marked and self.marked == DOUBTFUL:
                    continue
                self.refuse("fields")
            if is_marked and self.marked == DOUBTFUL:
                self.refuse("marked")
            to = self.write_node(self.write_node(to, first), second)
            if weight >= 0:
                weights[edges] = self.weight_in(number, has_decimal_commas)
            edges += 1
        del names[to - <char *>names:]
        return names, np.array(weights[:edges])

    def lists(self, bytes text not None):
        """Parses an adjacency list, in which each line has a node followed by its neighbours.

        Returns all names, each followed by a NUL, and the number of names on each line. Raises
        BadLine if a line is malformed.
        """
        cdef bytearray names = bytearray(len(text))
        cdef int64_t[::1] lengths = np.zeros(text.count(b"\n"), np.int64)
        cdef char *to = names
        cdef Py_ssize_t lines = 0
        cdef Field field, node
        self.begin(text, True)
        while self.next_line():
            self.read(&node)
            if node.stop - node.start > 1 and (node.stop - 1)[0] == c':' and not node.is_quoted:
                node.stop -= 1
            if node.start < node.stop:
                to = self.write_node(to, node)
                lengths[lines] = 1
            while self.has_more:
                self.read(&field)
                if field.start < field.stop:
                    if not lengths[lines]:
                        self.refuse("no name")
                    to = self.write_node(to, field)
                    lengths[lines] += 1
            lines += lengths[lines] > 0
        del names[to - <char *>names:]
        return names, np.asarray(lengths)[:lines]

    cdef void begin(self, bytes text, bint is_strict) noexcept:
        self.text = self.at = text
        self.end = self.text + len(text)
        self.is_strict = is_strict

    cdef int refuse(self, str fault) except -1:
        raise BadLine(self.line - self.text, fault)

    cdef inline void start_line(self) noexcept:
        self.line = self.at
        self.at = self.after_blanks(self.at)
        self.has_more = True

    cdef inline bint next_line(self) noexcept:
        """Advances to the next line that is not a comment, and returns whether there is one."""
        while self.at < self.end:
            self.start_line()
            if not self.is_mark[<unsigned char>self.at[0]]:
                return True
            if self.marked != COMMENT and self.at[1] not in b" \n":
                return True
            self.at = <const char *>memchr(self.at, c'\n', self.end - self.at) + 1
        return False

    cdef inline const char *after_blanks(self, const char *at) noexcept:
        while self.is_blank[<unsigned char>at[0]]:
            at += 1
        return at

    cdef inline int read(self, Field *field) except -1:
        """Reads the field at the current position, and advances to the next field or line."""
        cdef const char *at = self.at
        field.is_quoted = at[0] == c'"' and self.has_quotes and self.read_quoted(field)
        if field.is_quoted:
            at = field.stop + 1
        else:
            field.start = at
            while not self.ends_field[<unsigned char>at[0]]:
                at += 1
            field.stop = at
            while field.stop > field.start and self.is_blank[<unsigned char>(field.stop - 1)[0]]:
                field.stop -= 1
        at = self.after_blanks(at)
        self.has_more = at[0] != c'\n'
        if not self.has_more:
            self.at = at + 1
        else:
            self.at = self.after_blanks(at + self.ends_field[<unsigned char>at[0]])
        return 0

    cdef int read_quoted(self, Field *field) except -1:
        """Returns whether the quote at the current position encloses a whole field.

        If so, `field` is set to the text between the quotes. As in CSV, a doubled quote is a
        literal quote.
        """
        cdef const char *at = self.at + 1
        while at < self.end and at[0] != 0 and (self.spans_lines or at[0] != c'\n'):
            if at[0] == c'"' and at[1] != c'"':
                field.start, field.stop = self.at + 1, at
                at = at + 1 if self.is_spaced else self.after_blanks(at + 1)
                return self.ends_field[<unsigned char>at[0]]
            at += 2 if at[0] == c'"' else 1
        if self.spans_lines and self.is_strict:
            self.refuse("quote")
        return False

    cdef inline char *write_node(self, char *to, Field field) except NULL:
        if not 0 < field.stop - field.start <= self.longest:
            self.refuse("no name" if field.start == field.stop else "long name")
        return write_name(to, field)

    cdef inline float weight_in(self, Field field, bint has_decimal_commas) except -1:
        cdef char[LONGEST_NUMBER + 1] digits
        cdef Py_ssize_t i, length = field.stop - field.start
        cdef float value
        if not length:
            self.refuse("no weight")
        if has_decimal_commas and length <= LONGEST_NUMBER:
            for i in range(length):
                if field.start[i] == c'.':  # The point might be a thousands separator.
                    self.refuse("bad weight")
                digits[i] = c'.' if field.start[i] == c',' else field.start[i]
            digits[length] = 0
            field.start, field.stop = digits, digits + length
        if not (w2v_read_number(field.start, field.stop, &value) and 0 <= value <= FLT_MAX):
            self.refuse("bad weight")
        return value


cdef inline char *write_name(char *to, Field field) noexcept:
    cdef const char *at = field.start
    while at < field.stop:
        to[0] = c' ' if at[0] == c'\n' else at[0]
        to += 1
        at += 2 if field.is_quoted and at[0] == c'"' else 1
    to[0] = 0
    return to + 1
