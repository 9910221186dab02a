"""Reads a file, a pipe or standard input (`-`), compressed or not, as bytes, text or lines."""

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
# Undecodable bytes are first replaced with a lone surrogate, which valid text never contains. The
# replacements can then be counted apart from any U+FFFD that the file itself has.
_MARK = "\udfff"
codecs.register_error("w2v-mark", lambda error: (_MARK, error.end))


def name_of(path: str) -> str:
    """Returns the name of an input for messages: its path, or "standard input" for `-`."""
    return "standard input" if path == "-" else path


def split_suffix(path: str) -> tuple[str, str]:
    """Returns the stem and the suffix, ignoring compression: "a.txt.gz" gives ("a", ".txt")."""
    stem, suffix = os.path.splitext(path)
    return os.path.splitext(stem) if suffix in COMPRESSIONS else (stem, suffix)


def read_chunks(path: str, start: int = 0, stop: int | None = None) -> Iterator[bytes]:
    """Yields the decompressed bytes of a file, or of standard input if `path` is `-`.

    `start` and `stop` select a range of bytes. Give a range only if `is_plain_file(path)`.

    Raises:
        W2VError: The path is a folder, or the file is damaged or truncated.
        OSError: The file cannot be opened.
    """
    if os.path.isdir(path):
        raise W2VError(f"{path} is a folder; name a file")
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        yield from chunks_of(file, name_of(path), start, stop)


def chunks_of(
    file: IO[bytes], name: str, start: int = 0, stop: int | None = None
) -> Iterator[bytes]:
    """Like `read_chunks`, but reads a file that is already open. Messages call the file `name`."""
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
    """Returns whether the path is an uncompressed regular file, which can be read by offset."""
    if path == "-" or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return not compression.compression_of(file.read(compression.MAGIC_BYTES), path)


class Decoder:
    """Decodes a file chunk by chunk, and warns at the end if any characters were replaced."""

    def __init__(self, decoding: Decoding, name: str) -> None:
        self._decoding, self._name, self._replaced = decoding, name, 0
        errors = "w2v-mark" if decoding.errors == "replace" else decoding.errors
        self._decoder = codecs.getincrementaldecoder(decoding.encoding)(errors)

    def decode(self, data: bytes, is_last: bool) -> str:
        """Returns the text of the next chunk. `is_last` says that the file ends with this chunk.

        Raises:
            UnicodeError: The bytes are not valid in the encoding, and `errors` is "strict".
        """
        text = self._decoder.decode(data, is_last)
        if self._decoding.errors == "replace":
            self._replaced += text.count(_MARK)
            text = text.replace(_MARK, "\ufffd")
        if is_last and self._replaced:
            warn(
                f"{self._name}: replaced {self._replaced:,} character(s) that are not "
                f"{self._decoding.encoding}; if it is in another encoding, {self._decoding.fix}"
            )
        return text


def decode(
    chunks: Iterable[bytes],
    name: str,
    decoding: Decoding,
    position: int = 0,
    skipped: Iterable[bytes] = (),
) -> Iterator[str]:
    """Decodes chunks of bytes, drops a leading BOM, and turns CRLF and CR into line feeds.

    Args:
        chunks: The bytes of a file, or of a range of the file.
        name: The file's name, for messages.
        decoding: The encoding, and what to do with undecodable bytes.
        position: The offset in the file at which `chunks` starts.
        skipped: The bytes before `position`. They are read only to find the line number for an
            error message.

    Raises:
        W2VError: The file has a known binary format, a NUL, or bytes that cannot be decoded.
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
                f"{place(chunk, offset)}: not {decoding.encoding} text; {decoding.fix}, or use "
                "`errors='replace'`"
            ) from error
        if 0 in chunk and "\0" in text:  # bytes are far quicker to search than text
            raise W2VError(
                f"{place(chunk, chunk.find(0))}: a NUL byte, so this is not a text file; "
                f"if it is UTF-16, {decoding.fix}"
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
    """Yields the number, from 1, and the text of each line that is not blank.

    Spaces and tabs are stripped from both ends of a line, or with `keep_indent` only from its end.

    Raises:
        W2VError: A line has not ended after `LONGEST_LINE` characters. The message calls the file
            `name`.
    """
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
    """Yields the number and the stripped text of each non-blank line of a file.

    The errors are those of `read_chunks`, `decode` and `split_lines`.
    """
    name = name_of(path)
    return split_lines(decode(read_chunks(path), name, decoding), name)


def excerpt(line: str) -> str:
    """Returns the start of a line, quoted for an error message."""
    return repr(encode_word(line[:60]).decode(errors="replace")) + ("..." if len(line) > 60 else "")
