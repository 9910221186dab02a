"""Checks and decodes the words of a binary file."""

import re

from w2vcli.basics.arrays import row_blocks
from w2vcli.config.reading import Decoding
from w2vcli.errors import W2VError
from w2vcli.files.decoders import Decoder, settled
from w2vcli.files.inputs import excerpt
from w2vcli.model.vocabulary import decode_word

_NOT_IN_A_KEY = re.compile(rb"[\n\0]")


def refuse_broken(keys: list[bytes], before: int, name: str) -> None:
    if _NOT_IN_A_KEY.search(b"".join(keys)):
        row = next(row for row, key in enumerate(keys) if _NOT_IN_A_KEY.search(key))
        raise W2VError(
            f"{name}, row {before + row + 1}: {excerpt(decode_word(keys[row]))} cannot be a word; "
            "the file is damaged, or the size in its header is wrong"
        )


def decode(keys: list[bytes], name: str, decoding: Decoding) -> list[str]:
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
