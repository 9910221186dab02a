"""Divides a corpus into streams, which threads can read side by side.

A stream is a range of a large plain file, a run of small files, or one whole file that cannot be
cut, such as a compressed file or an archive.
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
    """Consecutive files or ranges of a corpus, and their size on the disk."""

    sources: list[Source]
    size: int


def streams_of(sources: Sequence[AnySource], reading: ReadingJob) -> list[Stream]:
    """Returns the streams in the corpus's order, or none if the corpus is not regular files."""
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
    """Returns the patterns after which a file may be cut, so that no token changes."""
    # Replaced characters are counted for the whole file, and reported once.
    if not reading.decoding.is_utf8 or reading.decoding.errors == "replace" or reading.by_file:
        return ()
    if reading.paragraphs:
        return b"\n\n", b"\n\r\n"
    has_spaces_in_tokens = reading.separator or reading.tokenize == "prose"
    # A space goes with the next range, which would drop a BOM at its very start.
    return (b"\n",) if has_spaces_in_tokens else (b"\n", b"(?= )")


def _ranges(file: Source, cuts: tuple[bytes, ...]) -> Iterator[tuple[Source, int]]:
    """Yields a file's ranges with their sizes. Under MPI, the file is itself a range."""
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
