"""Divides a corpus into streams, which threads can read in parallel.

A stream is the input that one thread reads from start to end: a byte range of a large plain file,
several consecutive small files, or one whole file that cannot be cut, such as a compressed file or
an archive.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.sources.files import AnySource, Source, cut_near
from w2vcli.files.archives import is_archive
from w2vcli.files.inputs import is_plain_file

STREAM_BYTES = 1 << 22


class Stream(NamedTuple):
    """Consecutive files or byte ranges of a corpus, and their total size on disk in bytes."""

    sources: list[Source]
    size: int


def streams_of(sources: Sequence[AnySource], reading: ReadingJob) -> list[Stream]:
    """Returns the streams in corpus order, or an empty list if any source is not a regular file."""
    files = [s for s in sources if isinstance(s, Source) and os.path.isfile(s.path)]
    if len(files) < len(sources) or any(file.path == "-" for file in files):
        return []
    streams = [Stream([], 0)]
    for file in files:
        for source, size in _ranges(file, _cuts_for(reading)):
            if streams[-1].sources and streams[-1].size + size > STREAM_BYTES:
                streams.append(Stream([], 0))
            streams[-1].sources.append(source)
            streams[-1] = streams[-1]._replace(size=streams[-1].size + size)
    return streams


def _cuts_for(reading: ReadingJob) -> tuple[bytes, ...]:
    """Returns the patterns after which a file can be cut without changing its tokens.

    The result is empty if files must be read whole.
    """
    # With `errors='replace'`, a file is read whole so that one warning counts all of its replaced
    # characters.
    if not reading.decoding.is_utf8 or reading.decoding.errors == "replace" or reading.by_file:
        return ()
    if reading.paragraphs:
        return b"\n\n", b"\n\r\n"
    has_spaces_in_tokens = reading.separator or reading.tokenize == "prose"
    # The cut is made before a space. If it were made after the space, the next range might start
    # with U+FEFF, which the decoder would drop as a byte order mark.
    return (b"\n",) if has_spaces_in_tokens else (b"\n", b"(?= )")


def _ranges(file: Source, cuts: tuple[bytes, ...]) -> Iterator[tuple[Source, int]]:
    """Yields a file's byte ranges with their sizes. Under MPI, `file` may already be a range."""
    start, end = file.start, file.stop or os.path.getsize(file.path)
    if (
        cuts
        and end - start > STREAM_BYTES
        and is_plain_file(file.path)
        and not is_archive(file.path)
    ):
        while (stop := cut_near(file.path, start + STREAM_BYTES, end, cuts)) < end:
            yield replace(file, start=start, stop=stop), stop - start
            start = stop
    yield replace(file, start=start), end - start
