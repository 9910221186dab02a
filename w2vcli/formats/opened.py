"""A file of vectors whose format is not yet known."""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from w2vcli.files import reading
from w2vcli.files.scratch import copy_of
from w2vcli.settings import Decoding

HEAD_CHUNKS = 4  # they hold a whole row, even of the largest size as text


@dataclass
class Opened:
    name: str
    head: bytes
    rest: Iterator[bytes]
    size: int | None  # of a plain file; a pipe or a compressed file has none
    descriptor: int | None  # of a plain file
    mapped: bool  # whether a model's matrices may be read-only views of the file
    inputs_only: bool  # whether a model's other matrices may be left out
    decoding: Decoding

    def chunks(self) -> Iterator[bytes]:
        return chain([self.head], self.rest)

    def memory(self) -> mmap.mmap | None:
        return self._map() if self.mapped else None

    def whole(self) -> mmap.mmap:
        """The contents, mapped in any case: from a nameless copy, if need be."""
        if memory := self._map():
            return memory
        with copy_of(self.chunks(), self.name) as copy:
            return mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ)

    def _map(self) -> mmap.mmap | None:
        if self.descriptor is not None:
            with suppress(OSError):  # some file systems cannot map; the file is then read
                return mmap.mmap(self.descriptor, 0, access=mmap.ACCESS_READ)
        return None


@contextmanager
def opened(path: str, decoding: Decoding, *, mapped: bool, inputs_only: bool) -> Iterator[Opened]:
    name, how = reading.name_of(path), (mapped, inputs_only, decoding)
    if not reading.is_plain_file(path):
        rest = reading.read_chunks(path)
        yield Opened(name, b"".join(islice(rest, HEAD_CHUNKS)), rest, None, None, *how)
        return
    # One descriptor serves all, since a run may replace its checkpoint while that is being read.
    with open(path, "rb") as file:
        size, descriptor = os.fstat(file.fileno()).st_size, file.fileno()
        rest = iter(partial(file.read, reading.CHUNK_BYTES), b"")
        yield Opened(name, b"".join(islice(rest, HEAD_CHUNKS)), rest, size, descriptor, *how)
