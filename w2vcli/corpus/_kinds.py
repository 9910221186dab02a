"""Tells what kind of source a caller has given."""

import os
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, SupportsIndex, TypeAlias

from w2vcli.corpus._sentences import SPLIT_CURE, Sentences
from w2vcli.corpus._source import AnySource
from w2vcli.corpus.sources import Source, find_sources
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.reading import excerpt

Path: TypeAlias = str | os.PathLike[str]
Corpus: TypeAlias = (
    Path | Iterable[Path] | Iterable[Source] | Iterable[Iterable[str | SupportsIndex]]
)


def sources_of(corpus: Corpus, tokenize: str | None = None) -> Sequence[AnySource]:
    """`tokenize` is the tokenizer that the caller asked for, if any."""
    items: Iterable[Any] = iter([corpus] if isinstance(corpus, str | os.PathLike) else corpus)
    first = list(islice(items, 1))
    items = chain(first, items)
    if first and isinstance(first[0], Source):
        return list(items)
    if first and isinstance(first[0], str | os.PathLike):
        return find_sources([_existing(item) for item in items])
    if tokenize not in (None, "whitespace"):
        raise SettingsError("`tokenize` is for text files; lists of tokens are taken as given")
    return [Sentences(items)]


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
