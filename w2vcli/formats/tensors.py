"""Reads and writes safetensors files as streams, with a CRC-32 checksum as the last tensor.

The safetensors library can read these files. w2v does not use that library, because the library
cannot work on a pipe or a compressed stream, and copies every matrix.
"""

import json
import math
import mmap
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vcli.basics.arrays import row_slices

DTYPES = {"F32": "<f4", "F64": "<f8", "I64": "<i8", "U32": "<u4", "U8": "|u1"}
DTYPES |= {"F16": "<f2", "I8": "|i1"}
LONGEST_HEADER = 100_000_000  # The safetensors format sets this limit, in bytes.
CHECKSUM = "crc32"


def looks_like_tensors(head: bytes) -> bool:
    """Returns whether a file's first bytes are an 8-byte header length and the start of JSON."""
    return head[4:9] == b"\0\0\0\0{"


def header(metadata: dict[str, str], tensors: dict[str, tuple[str, tuple[int, ...]]]) -> bytes:
    """Returns the bytes that precede the tensors' values in a safetensors file.

    Args:
        metadata: The strings to store under `__metadata__`.
        tensors: The NumPy dtype and the shape of each tensor, by name, in the order of the file.
    """
    codes = {np.dtype(dtype): code for code, dtype in DTYPES.items()}
    entries: dict[str, object] = {"__metadata__": metadata}
    end = 0
    for name, (dtype, shape) in tensors.items():
        span = [end, end := end + math.prod(shape) * np.dtype(dtype).itemsize]
        entries[name] = {"dtype": codes[np.dtype(dtype)], "shape": shape, "data_offsets": span}
    text = json.dumps(entries, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text


def encode(metadata: dict[str, str], tensors: dict[str, NDArray[Any]]) -> Iterator[bytes]:
    """Yields the bytes of a whole file: the header, the tensors in order, and the checksum."""
    layout = {name: (array.dtype.str, array.shape) for name, array in tensors.items()}
    chunk = header(metadata, layout | {CHECKSUM: ("uint8", (4,))})
    checksum = zlib.crc32(chunk)
    yield chunk
    for array in tensors.values():
        for rows in row_slices(len(array), math.prod(array.shape[1:])):
            checksum = zlib.crc32(chunk := array[rows].tobytes(), checksum)
            yield chunk
    yield checksum.to_bytes(4, "little")


class TensorReader:
    """Reads a safetensors file from a stream of byte chunks.

    The constructor reads the header. The reader never seeks, so the caller must read, view or skip
    every tensor in the order of the file, and then call `finish` to verify the checksum.

    A truncated file, a wrong checksum and a tensor of an unexpected shape or type raise ValueError.
    A malformed header may also raise errors such as KeyError and TypeError.
    """

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = iter(chunks)
        self._rest = memoryview(b"")
        self._checksum = 0
        self._position = 0
        length = int.from_bytes(self._take(8), "little")
        if length > LONGEST_HEADER:
            raise ValueError("its header is too long")
        self._header = dict(json.loads(self._take(length)))
        self.metadata = dict(self._header.pop("__metadata__", None) or {})
        self.header_bytes = 8 + length

    def __contains__(self, name: str) -> bool:
        return name in self._header

    @property
    def names(self) -> list[str]:
        return list(self._header)

    @property
    def total_bytes(self) -> int:
        """The size that the whole file should have, according to its header."""
        return self.header_bytes + sum(map(self._bytes_of, self._header))

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(map(int, self._header[name]["shape"]))

    def type_name(self, name: str) -> str:
        """Returns a tensor's type as the file names it. NumPy lacks some types, such as BF16."""
        return str(self._header[name]["dtype"])

    def dtype(self, name: str) -> type[np.generic]:
        return np.dtype(DTYPES[self.type_name(name)]).type

    def read(self, name: str, dtype: type[np.generic]) -> NDArray[Any]:
        """Reads the next tensor into a new array. The tensor must have this name and dtype."""
        array = np.empty(self.shape(name), dtype)
        self.read_into(name, array)
        return array

    def read_into(self, name: str, array: NDArray[Any]) -> None:
        """Reads the next tensor into `array`, which must have the tensor's shape and dtype."""
        self._require(name, array.dtype, array.shape)
        for rows in row_slices(len(array), math.prod(array.shape[1:])):
            batch = array[rows]
            batch[...] = np.frombuffer(self._take(batch.nbytes), array.dtype).reshape(batch.shape)

    def view(self, name: str, dtype: type[np.generic], file: mmap.mmap) -> NDArray[Any]:
        """Returns the next tensor as a view of `file`, which is a memory map of the same file.

        The tensor's bytes are still read from the stream, to compute the checksum.
        """
        self._require(name, np.dtype(dtype), shape := self.shape(name))
        start = self._position
        self.skip(name)
        return np.frombuffer(file, dtype, math.prod(shape), start).reshape(shape)

    def skip(self, name: str) -> None:
        """Reads past the next tensor. Its bytes still count towards the checksum."""
        for part in row_slices(self._bytes_of(name), 1):
            self._take(part.stop - part.start)

    def finish(self) -> None:
        """Reads the checksum. Raises ValueError if the checksum is wrong or more data follows."""
        expected = self._checksum.to_bytes(4, "little")
        if self._take(4) != expected or self._rest or next(self._chunks, b""):
            raise ValueError("its checksum does not match")

    def _require(self, name: str, dtype: np.dtype[Any], shape: tuple[int, ...]) -> None:
        if (DTYPES[self.type_name(name)], self.shape(name)) != (dtype.str, shape):
            raise ValueError(f"{name} has the wrong shape or type")

    def _bytes_of(self, name: str) -> int:
        if min(self.shape(name)) < 0:
            raise ValueError(f"{name} has a negative size")
        return math.prod(self.shape(name)) * np.dtype(self.dtype(name)).itemsize

    def _take(self, count: int) -> bytes:
        parts = []
        while count:
            if not (rest := self._rest or memoryview(next(self._chunks, b""))):
                raise ValueError("it is cut off")
            parts.append(rest[:count])
            self._rest = rest[count:]
            count -= len(parts[-1])
        data = b"".join(parts)
        self._position += len(data)
        self._checksum = zlib.crc32(data, self._checksum)
        return data
