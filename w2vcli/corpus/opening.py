"""Opens the archives and tables among a corpus's sources."""

import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.sources.column import Column
from w2vcli.corpus.sources.files import (
    AnySource,
    FileText,
    Member,
    Source,
    Tokens,
    is_included,
    is_left_out,
    matches,
)
from w2vcli.corpus.table_source import TableSource
from w2vcli.corpus.tables.part import Pick
from w2vcli.errors import W2VError, warn
from w2vcli.files.archives import Chooser, is_archive, members

# In a folder of tables, Spark, Hive and pandas skip names that start with an underscore.
NOT_DATA = re.compile(r"(^|/)_[^/=]*(/|$)")


def file_texts(
    sources: Sequence[AnySource], reading: ReadingJob, threads: int, ends_corpus: bool = True
) -> Generator[FileText, None, None]:
    """Yields the text of each source. Consume each text before asking for the next one.

    Args:
        ends_corpus: Whether the last source is the end of the whole corpus. A line end is normally
            added to a file whose last line has none. The original word2vec adds none at the end of
            the corpus, and `reading.original` imitates that.
    """

    def read(source: AnySource) -> Generator[str | Tokens, None, None]:
        yield from source.read(reading.decoding)

    for source in opened(sources, reading, threads):
        # The end of a file also ends a line, unless the source is a byte range whose last line
        # continues in the next range.
        is_last = ends_corpus and source is sources[-1]
        is_open = source.ends_midline or (reading.original and is_last)
        with closing(read(source)) as texts:
            yield FileText(source.name, texts, is_open)


def first_bytes(sources: Sequence[AnySource], globs: Sequence[str]) -> bytes:
    """Returns the first chunk of the first data file that is not empty, or b"" if there is none.

    Bytes that are read from a pipe are kept, so the pipe can still be read in full. `globs` are the
    patterns of `include`, which select files inside archives.
    """
    for file in (file for source in sources for file in _files_of(source, globs)):
        if not isinstance(file, Source | Member) or NOT_DATA.search(file.within):
            continue
        if head := file.peek() if isinstance(file, Source) else next(file.data, b""):
            return head
    return b""


def opened(
    sources: Sequence[AnySource], reading: ReadingJob, threads: int, pick: Pick | None = None
) -> Iterator[AnySource]:
    """Yields the sources to read, with each archive replaced by the files in it.

    If `reading.field` or `pick` is set, the files are tables, and a single `TableSource` is yielded
    for all of them. `pick` chooses the columns to read in place of `field`.

    Raises:
        W2VError: An archive has no file to read.
    """
    files = (file for source in sources for file in _files_of(source, reading.include))
    if (reading.field or pick) and sources and not isinstance(sources[0], TableSource):
        yield TableSource(sources[0].name, data_files(files), reading, threads, pick=pick)
    else:
        yield from (replace(f, reading=reading) if isinstance(f, Column) else f for f in files)


def data_files(files: Iterable[AnySource]) -> Iterator[Any]:
    """Yields the data files of a folder or archive of tables.

    A file is skipped with a warning if its name, or that of a subfolder that it is in, starts with
    an underscore. A file that the user named directly is never skipped.
    """
    left_out = []
    for file in files:
        if isinstance(file, Source | Member) and NOT_DATA.search(file.within):
            left_out.append(file.name)
        else:
            yield file
    if left_out:
        warn(
            f"left out {len(left_out):,} file(s), such as {left_out[0]}, because in a folder of "
            "tables a name that starts with _ is not data; to read such a file, give its path"
        )


def _files_of(source: AnySource, globs: Sequence[str]) -> Iterator[AnySource]:
    if not isinstance(source, Source) or not is_archive(source.path):
        yield source
        return
    member = None
    for name, data in members(source.path, member_chooser(source, globs)):
        yield (member := Member(name, data, name.removeprefix(f"{source.path}/")))
    if not member:
        which = " that `include` matches" if _inner_globs(source, globs) else ""
        raise W2VError(f"{source.path} holds no files{which}")


def member_chooser(archive: Source, globs: Sequence[str]) -> Chooser:
    """Returns a function that tells from a name in the archive whether that file is to be read."""
    inner = _inner_globs(archive, globs)
    return lambda name: not is_left_out(name) and is_included(name, inner)


def _inner_globs(archive: Source, globs: Sequence[str]) -> list[str]:
    """Returns the `include` patterns that apply to the files inside an archive.

    A pattern that selected the archive itself from a folder, such as `*.zip`, is left out.
    """
    return [glob for glob in globs if not (archive.in_folder and matches(archive.path, glob))]
