"""Chooses the encoding that a file is read in, and counts the characters that get replaced.

`encoding` describes the user's own files. But vectors and vocabularies may have been written by
w2v, which writes UTF-8. So those are read as UTF-8 if they are valid UTF-8, and otherwise in
`encoding`.
"""

import codecs
from dataclasses import dataclass

from w2vcli.config.reading import Decoding
from w2vcli.errors import warn


@dataclass(frozen=True)
class MaybeOurs(Decoding):
    """The decoding of a kind of file that w2v may have written itself, as UTF-8."""

    @classmethod
    def like(cls, decoding: Decoding) -> Decoding:
        return decoding if decoding.is_utf8 else cls(decoding.encoding, decoding.errors)


def settled(decoding: Decoding, sample: bytes) -> Decoding:
    """Returns the decoding to use for a file that contains this sample."""
    if isinstance(decoding, MaybeOurs):
        return Decoding("utf-8" if _is_utf8(sample) else decoding.encoding, decoding.errors)
    return decoding


class Decoder:
    def __init__(self, decoding: Decoding) -> None:
        self.decoding = decoding
        self._replaced = 0
        self._decoders: list[codecs.IncrementalDecoder] = []

    def decode(self, data: bytes, final: bool) -> str:
        if not self._decoders:
            if isinstance(self.decoding, MaybeOurs) and data.isascii() and _is_utf8(data):
                return data.decode()  # ASCII does not show the encoding yet.
            self.decoding = how = settled(self.decoding, data)
            # A second decoder drops what the first replaces, so the difference in length counts the
            # replacements. Counting U+FFFD would include the file's own.
            handlers = ["replace", "ignore"] if how.errors == "replace" else [how.errors]
            self._decoders = list(map(codecs.getincrementaldecoder(how.encoding), handlers))
        texts = [decoder.decode(data, final) for decoder in self._decoders]
        self._replaced += len(texts[0]) - len(texts[-1])
        return texts[0]

    def report(self, name: str) -> None:
        if self._replaced:
            warn(
                f"{name}: replaced {self._replaced:,} character(s) that are not "
                f"{self.decoding.encoding}; if it is in another encoding, name that with `encoding`"
            )


def _is_utf8(sample: bytes) -> bool:
    """Returns whether this is UTF-8 text. UTF-16 and ISO 2022 may decode too, but have NULs or
    escapes.
    """
    try:
        codecs.utf_8_decode(sample)
    except UnicodeDecodeError:
        return False
    return 0 not in sample and b"\x1b$" not in sample
