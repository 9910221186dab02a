"""word2vec binary: `rows size`, then for each row its word, a space and float32 values."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from w2vcli._native.rows import read_binary, write_binary
from w2vcli.arrays import Floats, row_blocks
from w2vcli.errors import W2VError
from w2vcli.files._decoders import Decoder, settled
from w2vcli.files.reading import excerpt
from w2vcli.formats import _misfits
from w2vcli.limits import LONGEST_LINE
from w2vcli.settings import Decoding
from w2vcli.vectors import Vectors
from w2vcli.vocab import decode_word, encode_word

_NOT_IN_A_KEY = re.compile(rb"[\n\0]")


def read_rows(body: Iterable[bytes], matrix: Floats, name: str, decoding: Decoding) -> list[str]:
    """Fills the matrix from what follows the header, and returns the words."""
    rows, size = matrix.shape
    keys: list[bytes] = []
    rest = b""
    for chunk, following in pairwise(chain(body, [b""])):
        data, done = rest + chunk, len(keys)
        fresh, used = read_binary(data, matrix[done:])
        keys += fresh
        seen = data + following[: _misfits.LOOKAHEAD]
        _misfits.refuse_spaced_key(seen, fresh, matrix[done : len(keys)], done, name, decoding)
        _refuse_broken_keys(fresh, done, name)
        rest = data[used:]
        if len(keys) == rows:
            if rest.strip():
                more = rows + max(1, len(read_binary(rest, matrix)[0]))
                raise W2VError(
                    f"{name}: the header promises {rows} rows, but {more} or more follow"
                )
            rest = b""
        elif len(rest) > LONGEST_LINE + 4 * size:
            raise W2VError(f"{name}, row {len(keys) + 1}: no end to the word; the file is damaged")
    if len(keys) < rows:
        raise W2VError(
            f"{name}: the header promises {rows} rows of {size}, but the file ends after "
            f"{len(keys)}; it is cut off, or its header is wrong"
        )
    return _decode_keys(keys, name, decoding)


def _refuse_broken_keys(keys: list[bytes], before: int, name: str) -> None:
    if _NOT_IN_A_KEY.search(b"".join(keys)):
        row = next(row for row, key in enumerate(keys) if _NOT_IN_A_KEY.search(key))
        raise W2VError(
            f"{name}, row {before + row + 1}: {excerpt(decode_word(keys[row]))} cannot be a word; "
            "the file is damaged, or the size in its header is wrong"
        )


def _decode_keys(keys: list[bytes], name: str, decoding: Decoding) -> list[str]:
    decoder = Decoder(settled(decoding, b" ".join(keys)))
    words = []
    for rows in row_blocks(len(keys), 4):
        try:
            words += decoder.decode(data := b"\n".join(keys[rows]), True).split("\n")
        except UnicodeError as error:
            row = rows.start + data.count(b"\n", 0, getattr(error, "start", 0))
            raise W2VError(
                f"{name}, row {row + 1}: the word {excerpt(decode_word(keys[row]))} is not "
                f"{decoder.decoding.encoding} text; name its `encoding`, or use `errors='replace'`"
            ) from None
    if len(words) != len(keys):
        raise W2VError(f"{name}: its words are not {decoder.decoding.encoding} text")
    decoder.report(name)
    return words


def header(vectors: Vectors) -> bytes:
    return b"%d %d\n" % (len(vectors), vectors.size)


def encode(vectors: Vectors) -> Iterator[bytes]:
    yield header(vectors)
    for rows in row_blocks(len(vectors), vectors.size):
        yield write_binary(list(map(encode_word, vectors.words[rows])), vectors.packed(rows))
