"""Reads a file, pipe or `-`, compressed or not, as chunks of bytes, chunks of text, or lines."""

import codecs
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain
from typing import IO

import numpy as np

from w2vcli.config.limits import LONGEST_LINE
from w2vcli.config.reading import Decoding
from w2vcli.errors import W2VError, warn
from w2vcli.files import compression
from w2vcli.files.magic_numbers import refuse_other_kinds
from w2vcli.model.vocabulary import encode_word

CHUNK_BYTES = 1 << 20
COMPRESSIONS = tuple(compression.MAGIC)
BOM = "\ufeff"
# No text has a lone surrogate, so the replacements can be counted without the file's own U+FFFD.
_MARK = "\udfff"
codecs.register_error("w2v-mark", lambda error: (_MARK, error.end))


def name_of(path: str) -> str:
    return "standard input" if path == "-" else path


def split_suffix(path: str) -> tuple[str, str]:
    """Returns the stem and the suffix, after taking off any compression suffix."""
    stem, suffix = os.path.splitext(path)
    return os.path.splitext(stem) if suffix in COMPRESSIONS else (stem, suffix)


def read_chunks(path: str, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    """Yields the file's bytes, decompressed. Only a plain file can have a range."""
    if os.path.isdir(path):
        raise W2VError(f"{path} is a folder; name a file")
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        yield from chunks_of(file, name_of(path), start, stop)


def chunks_of(
    file: IO[bytes], name: str, start: int = 0, stop: int | None = None
) -> Iterator[bytes]:
    position = start
    end = 1 << 62 if stop is None else stop
    if start:
        file.seek(start)
    try:
        head = file.read(max(CHUNK_BYTES, compression.MAGIC_BYTES))
        chunks: Iterable[bytes] = chain([head], iter(partial(file.read, CHUNK_BYTES), b""))
        if not start and (suffix := compression.compression_of(head, name)):
            chunks = compression.decompressed(suffix, head, file, name, CHUNK_BYTES)
        for chunk in chunks:
            if not (chunk := chunk[: end - position]):
                return
            position += len(chunk)
            yield chunk
            if position == end:
                return
    except MemoryError:
        raise
    except Exception as error:  # each decompressor has errors of its own
        raise W2VError(f"{name} is damaged or cut off after byte {position:,}: {error}") from error


def is_plain_file(path: str) -> bool:
    """Returns whether this is an uncompressed regular file, so that sizes and offsets hold."""
    if path == "-" or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return not compression.compression_of(file.read(compression.MAGIC_BYTES), path)


class Decoder:
    """Decodes a file bit by bit, and at its end warns of any characters that were replaced."""

    def __init__(self, decoding: Decoding, name: str) -> None:
        self._decoding, self._name, self._replaced = decoding, name, 0
        errors = "w2v-mark" if decoding.errors == "replace" else decoding.errors
        self._decoder = codecs.getincrementaldecoder(decoding.encoding)(errors)

    def decode(self, data: bytes, is_last: bool) -> str:
        text = self._decoder.decode(data, is_last)
        if self._decoding.errors == "replace":
            self._replaced += text.count(_MARK)
            text = text.replace(_MARK, "\ufffd")
        if is_last and self._replaced:
            warn(
                f"{self._name}: replaced {self._replaced:,} character(s) that are not "
                f"{self._decoding.encoding}; if it is in another encoding, {self._decoding.cure}"
            )
        return text


def decode(
    chunks: Iterable[bytes],
    name: str,
    decoding: Decoding,
    position: int = 0,
    skipped: Iterable[bytes] = (),
) -> Iterator[str]:
    """Yields text without a leading BOM, in which every kind of line end is a line feed.

    The chunks may start at a later `position` of their file. The `skipped` chunks before that
    position are read only to number the line in an error.
    """
    decoder = Decoder(decoding, name)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    started = False

    def place(chunk: bytes, offset: int) -> str:
        lines_before = sum(map(count_lines, chain(skipped, [chunk[: max(offset, 0)]])))
        return f"{name}, line {line + lines_before} (byte {position + offset})"

    for chunk in chain(chunks, [b""]):
        if not position:
            refuse_other_kinds(chunk, name)
        try:
            text = decoder.decode(chunk, not chunk)
        except UnicodeError as error:
            offset = 0
            if isinstance(error, UnicodeDecodeError):
                offset = len(chunk) - len(error.object) + error.start
            raise W2VError(
                f"{place(chunk, offset)}: not {decoding.encoding} text; {decoding.cure}, or use "
                "`errors='replace'`"
            ) from error
        if 0 in chunk and "\0" in text:  # bytes are far quicker to search than text
            raise W2VError(
                f"{place(chunk, chunk.find(0))}: a NUL byte, so this is not a text file; "
                f"if it is UTF-16, {decoding.cure}"
            )
        # The decoder may hold a CR that is waiting for its LF.
        if "\r" in text or newlines.getstate()[1]:
            text = newlines.decode(text, not chunk)
        if text and not started:
            text = text.removeprefix(BOM)
            started = True
        position += len(chunk)
        line += count_lines(chunk)
        yield text


def count_lines(data: bytes) -> int:
    """Counts the line feeds. Unlike `bytes.count`, this lets other threads run."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def split_lines(
    texts: Iterable[str], name: str, *, keep_indent: bool = False
) -> Iterator[tuple[int, str]]:
    """Yields the lines that are not blank, numbered and stripped of spaces and tabs."""
    number, rest = 0, ""
    for text in chain(texts, ["\n"]):
        *lines, rest = (rest + text).split("\n")
        for line in lines:
            number += 1
            if line := line.rstrip(" \t") if keep_indent else line.strip(" \t"):
                yield number, line
        if len(rest) > LONGEST_LINE:
            raise W2VError(f"{name}, line {number + 1}: longer than {LONGEST_LINE:,} characters")


def read_lines(path: str, decoding: Decoding) -> Iterator[tuple[int, str]]:
    name = name_of(path)
    return split_lines(decode(read_chunks(path), name, decoding), name)


def excerpt(line: str) -> str:
    """Returns the start of a line, quoted for an error message."""
    return repr(encode_word(line[:60]).decode(errors="replace")) + ("..." if len(line) > 60 else "")
