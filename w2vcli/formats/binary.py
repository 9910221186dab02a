"""Reads and writes the word2vec binary format.

The file starts with the line `rows size`. Each row then has a word, a space and float32 values.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from w2vcli._native.text.rows import read_binary, write_binary
from w2vcli.basics.arrays import Floats, row_slices
from w2vcli.config.limits import LONGEST_LINE
from w2vcli.config.reading import Decoding
from w2vcli.errors import W2VError
from w2vcli.formats import binary_faults, binary_words
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import encode_word


def read_rows(body: Iterable[bytes], matrix: Floats, name: str, decoding: Decoding) -> list[str]:
    """Reads the rows of a binary file into `matrix`, and returns their words.

    Args:
        body: The bytes after the header line, in chunks.
        matrix: The array to fill, with the shape that the header gives.
        name: The file's name, for error messages.
        decoding: How to decode the words.

    Raises:
        W2VError: The file has more or fewer rows than the header says, or a word is malformed.
    """
    rows, size = matrix.shape
    keys: list[bytes] = []
    rest = b""
    for chunk, following in pairwise(chain(body, [b""])):
        data = rest + chunk
        done = len(keys)
        fresh, used = read_binary(data, matrix[done:])
        keys += fresh
        seen = data + following[: binary_faults.LOOKAHEAD]
        binary_faults.refuse_spaced_key(seen, fresh, matrix[done : len(keys)], done, name, decoding)
        binary_words.refuse_broken(fresh, done, name)
        rest = data[used:]
        if len(keys) == rows:
            if rest.strip():
                more = rows + max(1, len(read_binary(rest, matrix)[0]))
                raise W2VError(
                    f"{name}: the header promises {rows} rows, but {more} or more follow"
                )
            rest = b""
        elif len(rest) > LONGEST_LINE + 4 * size:
            raise W2VError(
                f"{name}, row {len(keys) + 1}: found no space after the word; the file is damaged"
            )
    if len(keys) < rows:
        raise W2VError(
            f"{name}: the header promises {rows} rows of {size}, but the file ends after "
            f"{len(keys)}; it is cut off, or its header is wrong"
        )
    return binary_words.decode(keys, name, decoding)


def header(vectors: Vectors) -> bytes:
    """Returns the line `rows size`, which starts both the binary and the text format."""
    return b"%d %d\n" % (len(vectors), vectors.size)


def encode(vectors: Vectors) -> Iterator[bytes]:
    """Yields the bytes of a binary file. No word may contain a space."""
    yield header(vectors)
    for rows in row_slices(len(vectors), vectors.size):
        yield write_binary(list(map(encode_word, vectors.words[rows])), vectors.packed(rows))
