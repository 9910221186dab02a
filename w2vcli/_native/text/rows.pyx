"""Converts rows of the word2vec formats to and from bytes, and reads fastText's dictionary."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.string cimport memchr, memcpy

cdef extern from "text/decimal.h" nogil:
    enum: W2V_LONGEST_NUMBER
    char *w2v_write_exact(char *to, float value)
    char *w2v_write_fixed(char *to, float value)
    bint w2v_read_number(const char *start, const char *end, float *value)

cdef enum:
    LONGEST_KEY = 1 << 24


cdef inline bint is_blank(char byte) noexcept nogil:
    return byte == c' ' or byte == c'\t'


cdef inline const char *trim(const char *start, const char *end) noexcept nogil:
    while end > start and is_blank(end[-1]):
        end -= 1
    return end


cdef inline const char *last_field(const char *start, const char *end) noexcept nogil:
    while end > start and not is_blank(end[-1]):
        end -= 1
    return end


def read_binary(bytes data not None, float[:, ::1] matrix):
    """Fills the rows of `matrix` from data in word2vec's binary format.

    Stops when the matrix is full, or when no complete row is left. Returns the key of each row that
    was read, and the number of bytes used.
    """
    cdef const char *start = data
    cdef const char *end = start + len(data)
    cdef const char *at = start
    cdef const char *key
    cdef const char *space
    cdef Py_ssize_t row, width = 4 * matrix.shape[1]
    keys = []
    for row in range(matrix.shape[0]):
        key = at
        while key < end and (key[0] == c'\n' or key[0] == c'\r'):
            key += 1
        space = <const char *>memchr(key, c' ', end - key)
        if not space or end - space - 1 < width:
            break
        keys.append(key[:space - key])
        memcpy(&matrix[row, 0], space + 1, width)
        at = space + 1 + width
    return keys, at - start


def read_text(bytes line not None, float[::1] row):
    """Fills `row` from the last fields of a line of text, and returns the key before those fields.

    Returns None if the line is not a key followed by enough numbers. A key may contain spaces. But
    if such a key ends in a number, the line is taken to have too many values, and None is returned.
    """
    cdef const char *start = line
    cdef const char *end = start + len(line)
    cdef const char *field
    cdef Py_ssize_t column
    cdef float number
    while start < end and is_blank(start[0]):
        start += 1
    for column in range(row.shape[0] - 1, -1, -1):
        end = trim(start, end)
        field = last_field(start, end)
        if field == start or not w2v_read_number(field, end, &row[column]):
            return None
        end = field
    end = trim(start, end)
    field = last_field(start, end)
    if field > start and w2v_read_number(field, end, &number):
        return None
    return start[:end - start]


def write_binary(list keys, const float[:, ::1] matrix):
    """Returns the keys and their rows as bytes in word2vec's binary format, without a header."""
    cdef Py_ssize_t row, width = 4 * matrix.shape[1]
    cdef bytes key
    data = PyBytes_FromStringAndSize(NULL, sum(map(len, keys)) + len(keys) * (width + 2))
    cdef char *to = data
    for row, key in enumerate(keys):
        memcpy(to, <const char *>key, len(key))
        to += len(key)
        to[0] = c' '
        memcpy(to + 1, &matrix[row, 0], width)
        to[width + 1] = c'\n'
        to += width + 2
    return data


def write_text(const float[:, ::1] matrix, char separator, bint fixed):
    """Returns each row's numbers as one bytes object, with `separator` between the numbers.

    The numbers must be finite. With `fixed`, each has six decimals, like printf's %f. Otherwise
    each has as many digits as are needed to read back the same float.
    """
    cdef bytearray buffer = bytearray(matrix.shape[1] * (W2V_LONGEST_NUMBER + 1))
    cdef char *start = buffer
    cdef char *to
    cdef Py_ssize_t row, column
    lines = []
    for row in range(matrix.shape[0]):
        to = start
        for column in range(matrix.shape[1]):
            to = (w2v_write_fixed if fixed else w2v_write_exact)(to, matrix[row, column])
            to[0] = separator
            to += 1
        lines.append(start[:to - start - 1])
    return lines


def read_dictionary(const unsigned char[::1] data, Py_ssize_t count):
    """Reads up to `count` complete entries of the dictionary in a fastText model.

    An entry is a key, a NUL, an 8-byte count and a 1-byte type. Returns the keys, the concatenated
    counts and types, and the number of bytes used.
    """
    cdef Py_ssize_t used = 0, size = data.shape[0]
    cdef const char *start = <const char *>&data[0] if size else NULL
    cdef const char *nul
    keys, numbers = [], bytearray()
    while len(keys) < count and used < size:
        nul = <const char *>memchr(start + used, 0, min(size - used, LONGEST_KEY))
        if not nul or start + size - nul < 10:
            break
        keys.append(start[used:nul - start])
        numbers += nul[1:10]
        used = nul + 10 - start
    return keys, numbers, used
