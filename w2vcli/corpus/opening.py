"""From the sources that were named to those that are read: an archive's files, and tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from w2vcli.corpus.choosing import is_hidden, is_included, matches
from w2vcli.corpus.source import AnySource
from w2vcli.corpus.sources import Source
from w2vcli.corpus.tables.columnar import Frame
from w2vcli.corpus.tables.source import Tables
from w2vcli.errors import W2VError
from w2vcli.files.archives import is_archive, members
from w2vcli.files.reading import decode
from w2vcli.settings import Decoding, Reading


@dataclass
class Member:
    """A file in an archive."""

    name: str
    data: Iterator[bytes]
    path = None
    ends_midline = False

    def read(self, decoding: Decoding) -> Iterator[str]:
        return decode(self.data, self.name, decoding)

    def chunks(self) -> Iterator[bytes]:
        return self.data


def opened(sources: Sequence[AnySource], reading: Reading, threads: int) -> Iterator[AnySource]:
    files = (file for source in sources for file in _files_of(source, reading.include))
    if reading.field and sources and not isinstance(sources[0], Tables):
        tables = (file for file in files if isinstance(file, Source | Member | Frame))
        yield Tables(sources[0].name, tables, reading, threads)
    else:
        yield from files


def _files_of(source: AnySource, globs: Sequence[str]) -> Iterator[AnySource]:
    if not isinstance(source, Source) or not is_archive(source.path):
        yield source
        return
    if source.in_folder:  # a glob that has chosen the archive is not meant for its files
        globs = [glob for glob in globs if not matches(source.path, glob)]
    member = None
    for found in members(
        source.path, lambda name: not is_hidden(name) and is_included(name, globs)
    ):
        yield (member := Member(*found))
    if not member:
        raise W2VError(f"{source.path} holds no files" + " that `include` matches" * bool(globs))
