"""An open file of vectors whose format is not yet known."""

import mmap
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from w2vcli.config.reading import Decoding
from w2vcli.files import archives
from w2vcli.files import inputs as reading
from w2vcli.files.temporary import copy_of

HEAD_CHUNKS = 4  # This many chunks hold a whole row, even of the largest size as text.


@dataclass
class Opened:
    """The first bytes of a file, and ways to get at the rest."""

    name: str
    head: bytes
    rest: Iterator[bytes]
    size: int | None  # A pipe or a compressed file has no size, and no descriptor.
    descriptor: int | None
    mapped: bool  # A model's matrices may be read-only views of the file.
    inputs_only: bool  # A model's other matrices may be left out.
    decoding: Decoding

    def chunks(self) -> Iterator[bytes]:
        return chain([self.head], self.rest)

    def memory(self) -> mmap.mmap | None:
        return self._map() if self.mapped else None

    def whole(self) -> mmap.mmap:
        """Returns the contents as a memory map, from a temporary copy if that is needed."""
        if memory := self._map():
            return memory
        with copy_of(self.chunks(), self.name) as copy:
            return mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ)

    def _map(self) -> mmap.mmap | None:
        if self.descriptor is not None:
            with suppress(OSError):  # Some file systems cannot map. The file is then read.
                return mmap.mmap(self.descriptor, 0, access=mmap.ACCESS_READ)
        return None


@contextmanager
def opened(path: str, decoding: Decoding, *, mapped: bool, inputs_only: bool) -> Iterator[Opened]:
    def with_head(rest: Iterator[bytes], size: int | None, descriptor: int | None) -> Opened:
        head = b"".join(islice(rest, HEAD_CHUNKS))
        name = reading.name_of(path)
        return Opened(name, head, rest, size, descriptor, mapped, inputs_only, decoding)

    if archives.is_archive(path):
        with closing(archives.only_member(path)) as chunks:
            yield with_head(chunks, None, None)
        return
    if not reading.is_plain_file(path):
        yield with_head(reading.read_chunks(path), None, None)
        return
    # The file is opened only once, since a run may replace its checkpoint while that is being read.
    with open(path, "rb") as file:
        rest = iter(partial(file.read, reading.CHUNK_BYTES), b"")
        yield with_head(rest, os.fstat(file.fileno()).st_size, file.fileno())
