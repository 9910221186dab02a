"""Reads and writes vectors as text, with a word and its values on each line.

word2vec's text format and fastText's .vec start with the line `rows size`. GloVe has no header.
"""

import base64
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile

import numpy as np

from w2vcli._native.text.rows import read_text, write_text
from w2vcli.basics.arrays import row_slices
from w2vcli.config import limits
from w2vcli.errors import W2VError
from w2vcli.files.inputs import excerpt
from w2vcli.formats import binary
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import decode_word, encode_word

NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)", re.I | re.A)
BLANKS = re.compile("[ \t]+")
GROWTH_CELLS = 1 << 22


def count_numbers(line: str) -> int:
    """Returns how many numbers end the line. The first field is the word, and is never counted."""
    fields = BLANKS.split(line.strip(" \t"))[:0:-1]
    return sum(1 for _ in takewhile(NUMBER.fullmatch, fields))


def usual_size(lines: Iterable[str]) -> int:
    """Infers the vector size of a file without a header: the most common `count_numbers`, or 0."""
    sizes = Counter(map(count_numbers, lines)).most_common(1)
    return sizes[0][0] if sizes else 0


def read_rows(lines: Iterable[tuple[int, str]], size: int, name: str) -> Vectors:
    """Parses lines that each have a word and `size` numbers.

    Args:
        lines: Pairs of a line number and a line, without any header line.
        size: The vector size.
        name: The file's name, for error messages.

    Raises:
        W2VError: A line is malformed, or the vectors do not fit in memory.
    """
    # The matrix grows in place as rows arrive, so that a wrong row count in the header wastes no
    # memory.
    matrix = np.empty((0, size), np.float32)
    words: list[str] = []
    for number, line in lines:
        if len(words) == len(matrix):
            limits.require_memory(matrix.nbytes, f"{name} up to line {number}", "keep fewer words")
            matrix.resize((len(words) + GROWTH_CELLS // size + 1, size), refcheck=False)
        key = read_text(encode_word(line), matrix[len(words)])
        # An indented line that has only the numbers is a row with a blank word.
        if key is None and line[0] in " \t":
            key = b"" if read_text(b"_" + encode_word(line), matrix[len(words)]) == b"_" else None
        if key is None:
            found = count_numbers(line)
            cause = (
                f"the line ends in {found} number(s)"
                if found != size
                else "one of the numbers cannot be read"
            )
            raise W2VError(
                f"{name}, line {number} (row {len(words) + 1}): expected a word and {size} "
                f"numbers, but {cause}: {excerpt(line)}"
            )
        words.append(decode_word(key))
    matrix.resize((len(words), size), refcheck=False)
    return Vectors(words, matrix)


def without_base64(words: list[str]) -> list[str]:
    """Decodes words from Deeplearning4j, which writes each word as `B64:` and its Base64.

    Returns the words unchanged unless all of them have that form.
    """
    if all(word.startswith("B64:") for word in words):
        with suppress(ValueError):
            return [
                base64.b64decode(word[4:], validate=True).decode().replace("\n", " ")
                for word in words
            ]
    return words


def reads_back(word: str) -> bool:
    """Returns whether the word would be read back unchanged from a line of text.

    For example, "new york" would, but the 66 of "route 66" would look like one of the values.
    """
    key = encode_word(word)
    return read_text(key + b" 0", np.empty(1, np.float32)) == key


def encode(vectors: Vectors, *, fixed: bool = False) -> Iterator[bytes]:
    """Yields the bytes of a GloVe file, which has a line for each word and no header.

    By default, values have enough digits to be read back exactly. With `fixed`, values have six
    decimals and each line ends in a space, as in the original word2vec tool.
    """
    layout = b"%b %b \n" if fixed else b"%b %b\n"
    for rows in row_slices(len(vectors), vectors.size):
        numbers = write_text(vectors.packed(rows), ord(" "), fixed)
        words = map(encode_word, vectors.words[rows])
        yield b"".join([layout % row for row in zip(words, numbers, strict=True)])


def encode_with_header(vectors: Vectors, *, fixed: bool = False) -> Iterator[bytes]:
    """Yields the bytes of a word2vec text file: the line `rows size`, then as for `encode`."""
    yield binary.header(vectors)
    yield from encode(vectors, fixed=fixed)


def word_lines(words: list[str]) -> Iterator[bytes]:
    """Yields the words as UTF-8 in batches, with a line feed after each word."""
    for rows in row_slices(len(words), 4):
        yield encode_word("\n".join(words[rows]) + "\n")
