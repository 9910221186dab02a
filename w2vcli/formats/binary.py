"""word2vec binary: `rows size`, then for each row its word, a space and float32 values."""

from collections.abc import Iterable, Iterator

from w2vcli._native.rows import read_binary, write_binary
from w2vcli.arrays import Floats, row_blocks
from w2vcli.errors import W2VError
from w2vcli.files.reading import excerpt
from w2vcli.limits import LONGEST_LINE
from w2vcli.settings import Decoding
from w2vcli.vectors import Vectors
from w2vcli.vocab import decode_word, encode_word


def read_rows(body: Iterable[bytes], matrix: Floats, name: str, decoding: Decoding) -> list[str]:
    """Fills the matrix from what follows the header, and returns the words."""
    rows, size = matrix.shape
    words: list[str] = []
    rest = b""
    for chunk in body:
        data = rest + chunk
        keys, used = read_binary(data, matrix[len(words) :])
        words += _decode_keys(keys, len(words), name, decoding)
        rest = data[used:]
        if len(words) == rows:
            if rest.strip():
                more = rows + max(1, len(read_binary(rest, matrix)[0]))
                raise W2VError(
                    f"{name}: the header promises {rows} rows, but {more} or more follow"
                )
            rest = b""
        elif len(rest) > LONGEST_LINE + 4 * size:
            raise W2VError(f"{name}, row {len(words) + 1}: no end to the word; the file is damaged")
    if len(words) < rows:
        raise W2VError(
            f"{name}: the header promises {rows} rows of {size}, but the file ends after "
            f"{len(words)}; it is cut off, or its header is wrong"
        )
    return words


def _decode_keys(keys: list[bytes], before: int, name: str, decoding: Decoding) -> list[str]:
    words = []
    for row, key in enumerate(keys, before + 1):
        try:
            word = key.decode(decoding.encoding, decoding.errors)
        except UnicodeError:
            raise W2VError(
                f"{name}, row {row}: the word {excerpt(decode_word(key))} is not "
                f"{decoding.encoding} text; name its `encoding`, or use `errors='replace'`"
            ) from None
        if not word or "\n" in word or "\0" in word:
            raise W2VError(
                f"{name}, row {row}: {excerpt(word)} cannot be a word; the file is damaged, "
                "or the size in its header is wrong"
            )
        words.append(word)
    return words


def header(vectors: Vectors) -> bytes:
    return b"%d %d\n" % (len(vectors), vectors.size)


def encode(vectors: Vectors) -> Iterator[bytes]:
    yield header(vectors)
    for rows in row_blocks(len(vectors), vectors.size):
        yield write_binary(list(map(encode_word, vectors.words[rows])), vectors.packed(rows))
