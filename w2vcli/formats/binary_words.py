"""Checks and decodes the words of a word2vec binary or fastText file.

A *key* is a word as the file's raw bytes, before decoding.
"""

import re

from w2vcli.basics.arrays import row_slices
from w2vcli.config.reading import Decoding
from w2vcli.errors import W2VError
from w2vcli.files.inputs import Decoder, excerpt
from w2vcli.model.vocabulary import decode_word

_NOT_IN_A_KEY = re.compile(rb"[\n\0]")


def refuse_broken(keys: list[bytes], before: int, name: str) -> None:
    """Raises W2VError if a key contains a line feed or a NUL.

    For the error message, `before` is the number of earlier rows, and `name` is the file's name.
    """
    if _NOT_IN_A_KEY.search(b"".join(keys)):
        row = next(row for row, key in enumerate(keys) if _NOT_IN_A_KEY.search(key))
        raise W2VError(
            f"{name}, row {before + row + 1}: {excerpt(decode_word(keys[row]))} cannot be a word; "
            "the file is damaged, or the size in its header is wrong"
        )


def decode(keys: list[bytes], name: str, decoding: Decoding) -> list[str]:
    """Returns the keys as strings. Raises W2VError, naming the file `name`, if decoding fails."""
    decoder = Decoder(decoding, name)
    words = []
    for rows in row_slices(len(keys), 4):
        try:
            data = b"\n".join([*keys[rows], b""])
            words += decoder.decode(data, rows.stop == len(keys)).split("\n")[:-1]
        except UnicodeError as error:
            row = rows.start + data.count(b"\n", 0, getattr(error, "start", 0))
            raise W2VError(
                f"{name}, row {row + 1}: the word {excerpt(decode_word(keys[row]))} is not "
                f"{decoding.encoding} text; {decoding.fix}, or use `errors='replace'`"
            ) from None
    if len(words) != len(keys):
        raise W2VError(f"{name}: its words are not {decoding.encoding} text")
    return words
