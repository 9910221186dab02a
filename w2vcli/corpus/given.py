"""Turns a caller's `corpus` argument into sources: files, tables, a column or token lists."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Protocol, SupportsIndex, TypeAlias, cast

from w2vcli.config.options import options_of
from w2vcli.config.reading import Reading
from w2vcli.corpus.sources.column import Column, is_list, is_missing
from w2vcli.corpus.sources.files import AnySource, Source, find_sources, is_included
from w2vcli.corpus.sources.in_memory import SPLIT_FIX, Sentences, is_iterable
from w2vcli.corpus.sources.libraries import cells_of, is_column, is_frame, is_matrix, library_of
from w2vcli.corpus.tables.frames import Frames
from w2vcli.errors import SettingsError, W2VError, WrongKind, warn
from w2vcli.files.inputs import excerpt
from w2vcli.model.vocabulary import in_order

FOR_TEXT = list(options_of(Reading, "for_text"))
Path: TypeAlias = str | os.PathLike[str]


class AnyTable(Protocol):
    """A table or a column of pandas, Polars or Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Corpus: TypeAlias = (
    Path | AnyTable | Iterable[Path | Source | AnyTable | Iterable[str | SupportsIndex] | None]
)


def sources_of(
    corpus: Corpus, options: Mapping[str, Any], *, strings_are_texts: bool = False
) -> Sequence[AnySource]:
    """Returns the sources of a corpus. The corpus's first item decides what kind it is.

    Args:
        corpus: Paths, data frames, a column of texts or of token lists, or an iterable of token
            lists.
        options: The corpus options that the caller has set to something other than the default.
        strings_are_texts: If true, every plain string is a sentence. If false, a string that is
            given alone or in a list is a path. The strings in a Series or an array are then
            sentences, unless every one of them names an existing file.

    Raises:
        WrongKind: The corpus is an unsupported kind of object, or mixes paths with other items.
        SettingsError: An option does not apply to this kind of corpus.
        W2VError: A path does not exist, a folder has no files, or `include` matches no file.
    """
    # A matrix or a NetworkX graph is passed on whole, because the graph reader needs the object.
    if is_matrix(corpus) or library_of(corpus) == "networkx":
        _refuse_options(options, FOR_TEXT, "lists of tokens are taken as given")
        return [Sentences(cast(Any, corpus))]
    first, items = _peeked(_items(corpus, strings_are_texts))
    if is_frame(first):
        _refuse_options(options, ["include"], "this table is in memory")
        return [Frames(items)]
    if isinstance(first, Source):
        return _included(list(items), options)
    if isinstance(first, str) and is_column(corpus) and not strings_are_texts:
        if all(isinstance(cell, str) and os.path.isfile(cell) for cell in cells_of(corpus)):
            warn(
                "each cell of the column names a file, so those files are read; to avoid this "
                "warning, pass the paths as a list"
            )
        else:
            strings_are_texts = True
    if isinstance(first, os.PathLike) or (isinstance(first, str) and not strings_are_texts):
        return _included(find_sources([_existing(item) for item in items]), options)
    is_cells = strings_are_texts or is_column(corpus)
    if is_cells and not is_list(first):
        unfit = [name for name in FOR_TEXT if name not in ("tokenize", "separator")]
        _refuse_options(options, unfit, "a column has a sentence in each cell")
        return [Column(items)]
    _refuse_options(options, FOR_TEXT, "lists of tokens are taken as given")
    return [Column(items) if is_cells else Sentences(items)]


def _items(corpus: Any, strings_are_texts: bool) -> Iterator[Any]:
    if isinstance(corpus, str | os.PathLike) or is_frame(corpus):
        return iter([corpus])
    if is_column(corpus):
        return iter(cells_of(corpus))
    # Bytes, mappings and open files are iterable too, but would yield single bytes, keys, or lines
    # that would be mistaken for paths.
    is_file = isinstance(corpus, io.IOBase) and not strings_are_texts
    if isinstance(corpus, bytes | bytearray | Mapping) or is_file or not is_iterable(corpus):
        fix = f" (give its path, or {SPLIT_FIX})" if is_file else ""
        raise WrongKind(
            f"a corpus is paths, tables, a column of texts, or lists of tokens{fix}", corpus
        )
    items: Iterator[Any] = iter(in_order(corpus))
    return items


def _peeked(items: Iterator[Any]) -> tuple[Any, Iterator[Any]]:
    """Returns the first item that is not a missing value, and an iterator over all the items."""
    start = []
    for item in items:
        start.append(item)
        if not is_missing(item):
            return item, chain(start, items)
    return None, iter(start)


def _refuse_options(options: Mapping[str, Any], names: list[str], reason: str) -> None:
    for name in names:
        if name in options:
            raise SettingsError(f"`{name}` is for text files; {reason}")


def _included(sources: list[Source], options: Mapping[str, Any]) -> list[Source]:
    """Applies `include` to the files found in folders. A file named directly is always kept."""
    globs = options.get("include", ())
    kept = [s for s in sources if not s.in_folder or is_included(s.path, globs)]
    if any(s.in_folder for s in sources) and not any(s.in_folder for s in kept):
        raise W2VError(
            f"`include` matches no file in the folders; one of the files is {sources[-1].path}"
        )
    return kept


def _existing(item: object) -> str:
    if not isinstance(item, str | os.PathLike):
        raise WrongKind("the corpus mixes paths or plain strings with other things", item)
    # Only a plain string might have been meant as a sentence.
    if isinstance(item, str) and item != "-" and not os.path.exists(item):
        shown = item if item.isprintable() and len(item) < 200 else excerpt(item)
        raise W2VError(
            f"{shown}: no such file or folder. If this is text, pass the texts as a Series or an "
            f"array, or {SPLIT_FIX}"
        )
    return str(os.fspath(item))
