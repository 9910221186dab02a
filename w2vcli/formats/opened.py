"""An open vector or model file whose format is not yet known."""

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

# The format is detected from this many chunks. That is enough for a whole row of a text file, even
# with the largest allowed vector size.
HEAD_CHUNKS = 4


@dataclass
class Opened:
    """The first bytes of a file, which identify its format, and ways to read the rest.

    Attributes:
        name: The file's name, for messages.
        head: The first HEAD_CHUNKS chunks of the contents, after any decompression.
        rest: The chunks that follow `head`.
        size: The size in bytes, or None for a pipe, a compressed file or an archive.
        descriptor: The file descriptor, or None whenever `size` is None.
        mapped: Whether a model's matrices may be read-only views of a memory map of the file.
        inputs_only: Whether the reader may skip a model's matrices other than the input vectors.
        decoding: How to decode the words.
    """

    name: str
    head: bytes
    rest: Iterator[bytes]
    size: int | None
    descriptor: int | None
    mapped: bool
    inputs_only: bool
    decoding: Decoding

    def chunks(self) -> Iterator[bytes]:
        """Returns an iterator over the whole contents. The contents can be read only once."""
        return chain([self.head], self.rest)

    def memory(self) -> mmap.mmap | None:
        """Returns a memory map of the file, or None unless `mapped` is set and mapping works."""
        return self._map() if self.mapped else None

    def whole(self) -> mmap.mmap:
        """Returns the contents as a memory map. A file that cannot be mapped is copied first."""
        if memory := self._map():
            return memory
        with copy_of(self.chunks(), self.name) as copy:
            return mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ)

    def _map(self) -> mmap.mmap | None:
        if self.descriptor is not None:
            # Some file systems do not support mmap. The caller then reads the file as a stream.
            with suppress(OSError):
                return mmap.mmap(self.descriptor, 0, access=mmap.ACCESS_READ)
        return None


@contextmanager
def opened(path: str, decoding: Decoding, *, mapped: bool, inputs_only: bool) -> Iterator[Opened]:
    """Opens a file for a `with` block, and reads its first bytes.

    `path` may also be a pipe, a compressed file or an archive of one file. `Opened` describes the
    other parameters.
    """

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
    # The file is opened only once, because a training run may replace its checkpoint file while
    # this process is reading the checkpoint.
    with open(path, "rb") as file:
        rest = iter(partial(file.read, reading.CHUNK_BYTES), b"")
        yield with_head(rest, os.fstat(file.fileno()).st_size, file.fileno())
