"""Which encoding a file is read in, and what it loses if that does not fit.

`encoding` is that of the user's own files. Vectors and vocabularies may as well be ours, and ours
are UTF-8. So those two kinds are read as UTF-8 if they are UTF-8, and otherwise in `encoding`."""

import codecs
from dataclasses import dataclass

from w2vcli.errors import warn
from w2vcli.settings import Decoding


@dataclass(frozen=True)
class MaybeOurs(Decoding):
    """For a kind of file that w2v writes."""

    @classmethod
    def like(cls, decoding: Decoding) -> Decoding:
        return decoding if decoding.is_utf8 else cls(decoding.encoding, decoding.errors)


def settled(decoding: Decoding, sample: bytes) -> Decoding:
    """The decoding of a file that has this sample in it."""
    if isinstance(decoding, MaybeOurs):
        return Decoding("utf-8" if _is_utf8(sample) else decoding.encoding, decoding.errors)
    return decoding


class Decoder:
    def __init__(self, decoding: Decoding) -> None:
        self.decoding, self._replaced = decoding, 0
        self._decoders: list[codecs.IncrementalDecoder] = []

    def decode(self, data: bytes, final: bool) -> str:
        if not self._decoders:
            if isinstance(self.decoding, MaybeOurs) and data.isascii() and _is_utf8(data):
                return data.decode()  # it does not tell yet
            self.decoding = how = settled(self.decoding, data)
            # What a second decoder ignores, the first has replaced. The file's own U+FFFD is not.
            handlers = [how.errors] + ["ignore"] * (how.errors == "replace")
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
    """UTF-16 and ISO 2022 may decode as UTF-8 too, but with NULs or escapes."""
    try:
        codecs.utf_8_decode(sample)
    except UnicodeDecodeError:
        return False
    return 0 not in sample and b"\x1b$" not in sample
