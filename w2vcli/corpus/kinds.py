"""Tells what kind of source a caller has given."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, Protocol, SupportsIndex, TypeAlias

from w2vcli.corpus.choosing import is_included
from w2vcli.corpus.in_memory import SPLIT_CURE, Sentences
from w2vcli.corpus.source import AnySource
from w2vcli.corpus.sources import Source, find_sources
from w2vcli.corpus.tables.columnar import Frame, is_frame
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.reading import excerpt
from w2vcli.settings import Reading

TABLE_SUFFIX = re.compile(r"\.(csv|tsv|(nd)?jsonl?|parquet|pq)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


class AnyTable(Protocol):
    """Of pandas, Polars or Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Path: TypeAlias = str | os.PathLike[str]
Corpus: TypeAlias = (
    Path | Iterable[Path] | Iterable[Source] | Iterable[Iterable[str | SupportsIndex]] | AnyTable
)


def sources_of(corpus: Corpus, asked: Reading) -> Sequence[AnySource]:
    """`asked` is what the caller has said, without anything that a model remembers."""
    if is_frame(corpus):
        return [Frame(corpus)]
    listed: Any = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    items: Iterable[Any] = iter(listed)
    first = list(islice(items, 1))
    items = chain(first, items)
    if first and isinstance(first[0], Source):
        return _included(list(items), asked.include)
    if first and isinstance(first[0], str | os.PathLike):
        return _included(find_sources([_existing(item) for item in items]), asked.include)
    for name in ("tokenize", "separator", "paragraphs", "field", "include"):
        if getattr(asked, name) != getattr(Reading, name):
            raise SettingsError(f"`{name}` is for text files; lists of tokens are taken as given")
    return [Sentences(items)]


def look_like_tables(sources: Sequence[AnySource]) -> bool:
    return any(isinstance(source, Frame) or TABLE_SUFFIX.search(source.name) for source in sources)


def _included(sources: list[Source], globs: Sequence[str]) -> list[Source]:
    """A file that was named is read in any case."""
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
