"""Reads and writes compressed streams. A damaged one gives an error, never part of its text."""

import bz2
import io
import lzma
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any, Literal, cast

from w2vcli.errors import warn

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

BZIP2_BLOCK = b"1AY&SY"
MAGIC = {
    ".gz": re.compile(rb"\x1f\x8b"),
    ".bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),  # text may start with BZh
    ".xz": re.compile(rb"\xfd7zXZ\0"),
    ".zst": re.compile(rb"\x28\xb5\x2f\xfd|[P-_]\*M\x18"),  # or a frame to skip, as pzstd's
}
MAGIC_BYTES = 10


def compression_of(head: bytes, path: str) -> str | None:
    if head.startswith(b"PAR1"):  # pandas names a Parquet file .gz if its pages are compressed.
        return None
    by_content = (suffix for suffix, magic in MAGIC.items() if magic.match(head))
    return next(chain(by_content, filter(path.endswith, MAGIC)), None)


def decompressed(
    compression: str, head: bytes, file: IO[bytes], name: str, size: int
) -> Iterator[bytes]:
    """Yields chunks of about `size` bytes, from a file whose `head` has already been read."""
    if not head:
        raise EOFError("it is empty")
    stream = as_file(chain([head], iter(partial(file.read, size), b"")))
    read = partial(stream.read, size)
    # Python's readers of bz2 and xz would skip a damaged later stream as trailing rubbish.
    if compression == ".bz2":
        yield from _streams(bz2.BZ2Decompressor, partial(_next_bzip2, name=name), read, size)
    elif compression == ".xz":
        yield from _streams(lzma.LZMADecompressor, _next_xz, read, size)
    else:
        with _xopen(stream, "rb", compression) as text:
            yield from iter(partial(text.read, size), b"")


def compressing(compression: str, file: IO[bytes]) -> IO[bytes]:
    if compression == ".zst":  # Only zstd writes no checksum by default.
        options: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
        return cast(IO[bytes], zstd.ZstdFile(file, "wb", options=options))
    return _xopen(file, "wb", compression)


def _xopen(file: IO[bytes], mode: Literal["rb", "wb"], compression: str) -> IO[bytes]:
    from xopen import xopen  # It is slow to import, and most runs do without it.

    return xopen(file, mode, threads=0, format=compression[1:])


def as_file(chunks: Iterable[bytes]) -> IO[bytes]:
    return io.BufferedReader(_Chunks(iter(chunks)))


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._chunk = io.BytesIO()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (count := self._chunk.readinto(buffer)):
            self._chunk = io.BytesIO(next(self._chunks, b""))
        return count or self._chunk.readinto(buffer)


def _streams(
    new: Callable[[], bz2.BZ2Decompressor | lzma.LZMADecompressor],
    find_next: Callable[[bytes, Callable[[], bytes]], bytes],
    read: Callable[[], bytes],
    size: int,
) -> Iterator[bytes]:
    data, text = read(), b""
    while data:
        decompressor = new()
        while not decompressor.eof:
            if decompressor.needs_input and not (data := data or read()):
                raise EOFError("it ends inside a stream")
            text += decompressor.decompress(data, size - len(text))
            data = b""
            if len(text) == size:
                yield text
                text = b""
        data = find_next(decompressor.unused_data, read)
    if text:
        yield text


def _next_xz(data: bytes, read: Callable[[], bytes]) -> bytes:
    """Returns the start of the next stream, after any padding of zeros in fours."""
    zeros = 0
    for chunk in chain([data], iter(read, b"")):
        data = chunk.lstrip(b"\0")
        zeros += len(chunk) - len(data)
        if data:
            break
    if zeros % 4:
        raise ValueError("its padding is not a multiple of four bytes")
    return data


def _next_bzip2(data: bytes, read: Callable[[], bytes], name: str) -> bytes:
    """Returns the start of the next stream. Like bzip2, it skips rubbish at the end."""
    while len(data) < MAGIC_BYTES and (more := read()):
        data += more
    if re.match(rb"BZh[1-9]|(B|BZ|BZh)?\Z", data):
        return data
    seam, only_zeros = b"", True
    for chunk in chain([data], iter(read, b"")):
        if BZIP2_BLOCK in (seam := seam[-len(BZIP2_BLOCK) :] + chunk):
            raise ValueError("a later stream does not start as it should")
        only_zeros = only_zeros and not chunk.strip(b"\0")
    if not only_zeros:
        warn(f"{name}: what follows its last bzip2 stream is not compressed, and was left out")
    return b""
