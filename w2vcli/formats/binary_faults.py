"""Detects why the rows of a word2vec binary file are misaligned, so that errors can name the cause.

The format has no checksum, and any bytes are valid as floats. So without these checks, a faulty
file might even be read to its end without an error.
"""

import re

import numpy as np

from w2vcli.basics.arrays import Flags, Floats
from w2vcli.config.reading import Decoding
from w2vcli.errors import W2VError
from w2vcli.files.inputs import excerpt
from w2vcli.model.vocabulary import decode_word

LOOKAHEAD = 256  # The checks may look this many bytes into the next chunk.
# Only this many values at the start of each row are checked for plausibility.
FIRST_VALUES = 16
CONTROL = re.compile("[\0-\x1f]")
NO_TEXT = re.compile("[\0-\x1f\udc80-\udcff]")
KEY = re.compile(rb"\r?\n?([^ ]{0,200}) ")
REST_OF_KEY = re.compile(rb"[^\0- ]{1,60} ")


def refuse_other_floats(body: bytes, rows: int, size: int, name: str) -> None:
    """Raises W2VError if a file that could not be read as float32 holds float64 or float16.

    `body` is the start of the data after the header line. `rows` and `size` come from the header.
    """
    for bits in (64, 16):
        row = rb"\n?[^\0- ]+ .{%d}" % (bits // 8 * size)
        layout = row * rows + rb"\n?\Z" if rows <= 20 else row * 20
        if re.match(layout, body, re.DOTALL):
            raise W2VError(
                f"{name} holds float{bits} values, and the word2vec format has float32; "
                "save it again as float32, or as text"
            ) from None


def refuse_spaced_key(
    data: bytes, keys: list[bytes], rows: Floats, before: int, name: str, decoding: Decoding
) -> None:
    """Raises W2VError if a word contains a space. gensim can write such a file.

    The reader ends a word at its first space, and takes the rest of the word for float values. The
    symptom is that the row's values are implausible, or that the next word is not text.

    Args:
        data: Bytes of the file that start at a row.
        keys: The undecoded words that were read from the start of `data`.
        rows: The values that were read for those words.
        before: The number of rows in the file before `data`.
        name: The file's name, for the error message.
        decoding: How the words will be decoded.
    """
    odd = np.asarray(_odd(rows[:, :FIRST_VALUES]).any(axis=1))
    if not odd.any() and _is_text(b" ".join(keys), decoding):
        return
    width = rows.shape[1] * 4
    position = 0
    for row, key in enumerate(keys):
        start = data.index(b" ", position) + 1
        position = start + width
        ends_well = data[position : position + 1] in (b"", b"\n")
        following = KEY.match(data, position)
        if (odd[row] and not ends_well) or (following and not _is_text(following[1], decoding)):
            _refuse_if_shifted(data, key, start, width, f"{name}, row {before + row + 1}")


def _is_text(words: bytes, decoding: Decoding) -> bool:
    """Returns whether the bytes could be words.

    The bytes must contain no control character. If the decoding is strict UTF-8, the bytes must
    also be valid UTF-8.
    """
    is_strict = decoding.is_utf8 and decoding.errors == "strict"
    return not (NO_TEXT if is_strict else CONTROL).search(decode_word(words))


def _refuse_if_shifted(data: bytes, key: bytes, start: int, width: int, place: str) -> None:
    """Tests whether a suspect row's word contains a space, and raises W2VError if it does.

    The test ends the word at each later space in turn. If the bytes after that space are plausible
    floats, the longer word is taken to be the real word.
    """
    shift = start
    while part := REST_OF_KEY.match(data, shift):
        shift = part.end()
        values = data[shift : shift + min(width, 4 * FIRST_VALUES)]
        if len(values) % 4 == 0 < len(values) and not _odd(np.frombuffer(values, "<f4")).any():
            found = key + b" " + data[start : shift - 1]
            raise W2VError(
                f"{place}: the word {excerpt(decode_word(found))} holds a space, which the binary "
                "format does not allow; replace the space with _ and save the vectors again, "
                "or save them as text"
            )


def _odd(values: Floats) -> Flags:
    """Marks values too large or too small to come from training, as most misaligned floats are."""
    with np.errstate(invalid="ignore"):
        sizes = abs(values)
        flags: Flags = ~((sizes == 0) | ((sizes > 1e-15) & (sizes < 1e6)))
    return flags
