"""Reads and writes gzip, bzip2, xz and zstd streams.

A damaged stream raises an error, so the readable part is never mistaken for the whole text.
"""

import bz2
import io
import lzma
import re
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, pairwise
from typing import IO, Any, Literal, cast

from w2vcli.errors import warn

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

BZIP2_BLOCK = b"1AY&SY"
MAGIC = {
    ".gz": re.compile(rb"\x1f\x8b"),
    # Plain text may start with "BZh" too, so the marker after the header must also match.
    ".bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    ".xz": re.compile(rb"\xfd7zXZ\0"),
    # A zstd file may also start with a skippable frame, which pzstd writes.
    ".zst": re.compile(rb"\x28\xb5\x2f\xfd|[P-_]\*M\x18"),
}
MAGIC_BYTES = 10
# These decompressors stop at the end of one stream, and a file may hold several streams.
ONE_STREAM: dict[str, Any] = {".bz2": bz2.BZ2Decompressor, ".xz": lzma.LZMADecompressor}


def compression_of(head: bytes, path: str) -> str | None:
    """Returns a file's compression as a suffix such as ".gz", or None for an uncompressed file.

    The file's first bytes, `head`, decide. If they match no format, the suffix of `path` decides.
    """
    if head.startswith(b"PAR1"):  # pandas names a Parquet file .gz if its pages are compressed.
        return None
    by_content = (suffix for suffix, magic in MAGIC.items() if magic.match(head))
    return next(chain(by_content, filter(path.endswith, MAGIC)), None)


def decompressed(
    compression: str, head: bytes, file: IO[bytes], name: str, size: int
) -> Iterator[bytes]:
    """Yields the decompressed contents of a file, in chunks.

    Args:
        compression: The suffix that `compression_of` returned.
        head: The bytes that have already been read from the start of `file`.
        file: The rest of the compressed data.
        name: The file's name, for warnings.
        size: The approximate size of a chunk, in bytes.

    Raises:
        Exception: The file is empty, damaged or truncated. The type depends on the decompressor.
    """
    if not head:
        raise EOFError("it is empty")
    chunks = chain([head], iter(partial(file.read, size), b""))
    if compression in ONE_STREAM:
        yield from _every_stream(compression, chunks, name, size)
        return
    with _xopen(as_file(chunks), "rb", compression) as text:
        yield from iter(partial(text.read, size), b"")


def compressing(compression: str, file: IO[bytes]) -> IO[bytes]:
    """Wraps `file` in a writer that compresses. `compression` is a suffix such as ".gz"."""
    if compression == ".zst":  # Unlike the other formats, zstd writes no checksum by default.
        options: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
        return cast(IO[bytes], zstd.ZstdFile(file, "wb", options=options))
    return _xopen(file, "wb", compression)


def _xopen(file: IO[bytes], mode: Literal["rb", "wb"], compression: str) -> IO[bytes]:
    from xopen import xopen  # xopen is slow to import, and most runs do not need it.

    return xopen(file, mode, threads=0, format=compression[1:])


def as_file(chunks: Iterable[bytes]) -> IO[bytes]:
    """Returns a readable file object over the chunks. An empty chunk reads as the end of file."""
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


def _every_stream(
    compression: str, chunks: Iterator[bytes], name: str, size: int
) -> Iterator[bytes]:
    """Decompresses each of the concatenated streams in a bzip2 or xz file.

    xopen is not used here, because it would silently drop a damaged later stream as trailing
    garbage.
    """
    data, text = next(chunks), b""
    while data:
        decompressor = ONE_STREAM[compression]()
        while not decompressor.eof:
            if decompressor.needs_input and not (data := data or next(chunks, b"")):
                raise EOFError("it ends inside a stream")
            text, data = text + decompressor.decompress(data, size - len(text)), b""
            if len(text) == size:
                yield text
                text = b""
        data = _next_stream(compression, chain([decompressor.unused_data], chunks), name)
    yield text


def _next_stream(compression: str, chunks: Iterator[bytes], name: str) -> bytes:
    """Returns the first bytes of the next stream, or b"" if no stream follows.

    Like the xz and bzip2 programs, this skips xz's zero padding and bzip2's trailing garbage.
    Trailing data that contains a bzip2 block marker is a damaged stream, and raises ValueError.
    """
    data, zeros = b"", 0
    for chunk in chunks:
        zeros += len(data + chunk) - len(data := (data + chunk).lstrip(b"\0"))
        if len(data) >= MAGIC_BYTES:
            break
    if compression == ".xz" and zeros % 4:
        raise ValueError("its padding is not a multiple of four bytes")
    is_bzip2 = not zeros and re.match(rb"BZh[1-9]|(B|BZ|BZh)\Z", data)
    if compression == ".xz" or not data or is_bzip2:
        return data
    if any(
        BZIP2_BLOCK in a[-len(BZIP2_BLOCK) :] + b for a, b in pairwise(chain([b"", data], chunks))
    ):
        raise ValueError("a bzip2 stream after the first one has a damaged header")
    warn(f"{name}: ignored extra bytes at the end of the file, which are not compressed with bzip2")
    return b""
