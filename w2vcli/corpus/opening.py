"""Turns what a caller gave as a corpus into sources, and opens the archives and tables in it."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Protocol, SupportsIndex, TypeAlias

from w2vcli.corpus.in_memory import SPLIT_CURE, Sentences
from w2vcli.corpus.sources import AnySource, Source, find_sources, is_hidden, is_included, matches
from w2vcli.corpus.tables.columnar import Frame, is_frame
from w2vcli.corpus.tables.source import TableSource
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.archives import is_archive, members
from w2vcli.files.reading import decode, excerpt
from w2vcli.reading import Decoding, Reading, options_marked

TABLE_SUFFIX = re.compile(r"\.(csv|tsv|(nd)?jsonl?|parquet|pq)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
Path: TypeAlias = str | os.PathLike[str]


class AnyTable(Protocol):
    """A table of pandas, Polars or Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Corpus: TypeAlias = (
    Path | Iterable[Path] | Iterable[Source] | Iterable[Iterable[str | SupportsIndex]] | AnyTable
)


def sources_of(corpus: Corpus, options: Mapping[str, Any]) -> Sequence[AnySource]:
    """Returns the corpus's sources. `options` are those that the caller has set to no default."""
    if is_frame(corpus):
        return [Frame(corpus)]
    listed: Any = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    items: Iterable[Any] = iter(listed)
    first = list(islice(items, 1))
    items = chain(first, items)
    globs = options.get("include", ())
    if first and isinstance(first[0], Source):
        return _included(list(items), globs)
    if first and isinstance(first[0], str | os.PathLike):
        return _included(find_sources([_existing(item) for item in items]), globs)
    for name in options_marked("for_text"):
        if name in options:
            raise SettingsError(f"`{name}` is for text files; lists of tokens are taken as given")
    return [Sentences(items)]


def look_like_tables(sources: Sequence[AnySource]) -> bool:
    return any(isinstance(source, Frame) or TABLE_SUFFIX.search(source.name) for source in sources)


def _included(sources: list[Source], globs: Sequence[str]) -> list[Source]:
    """Applies `include` to the files of folders. A file that was named is always read."""
    kept = [s for s in sources if not s.in_folder or is_included(s.path, globs)]
    if any(s.in_folder for s in sources) and not any(s.in_folder for s in kept):
        raise W2VError(f"`include` matches no file in the folders, such as {sources[-1].path}")
    return kept


def _existing(item: object) -> str:
    if not isinstance(item, str | os.PathLike):
        raise W2VError(
            "the corpus mixes paths or plain strings with lists of tokens; give one kind"
        )
    # Only a plain string might have been meant as a sentence.
    if isinstance(item, str) and item != "-" and not os.path.exists(item):
        shown = item if item.isprintable() and len(item) < 200 else excerpt(item)
        raise W2VError(f"{shown}: no such file or folder. If this is text, {SPLIT_CURE}")
    return str(os.fspath(item))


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
    """Yields the sources to read: an archive gives its files, and all tables become one source."""
    files = (file for source in sources for file in _files_of(source, reading.include))
    if reading.field and sources and not isinstance(sources[0], TableSource):
        tables = (file for file in files if isinstance(file, Source | Member | Frame))
        yield TableSource(sources[0].name, tables, reading, threads)
    else:
        yield from files


def _files_of(source: AnySource, globs: Sequence[str]) -> Iterator[AnySource]:
    if not isinstance(source, Source) or not is_archive(source.path):
        yield source
        return
    if source.in_folder:  # A glob that chose the archive does not apply inside it.
        globs = [glob for glob in globs if not matches(source.path, glob)]
    member = None
    for found in members(
        source.path, lambda name: not is_hidden(name) and is_included(name, globs)
    ):
        yield (member := Member(*found))
    if not member:
        which = " that `include` matches" if globs else ""
        raise W2VError(f"{source.path} holds no files{which}")
