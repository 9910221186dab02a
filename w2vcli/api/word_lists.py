"""Finds the words of a list among some vectors."""

import os
from collections.abc import Callable, Container, Iterable
from typing import Any, TypeAlias

import numpy as np

from w2vcli.api.paths import Path
from w2vcli.api.progress import Status
from w2vcli.errors import W2VError, warn
from w2vcli.formats.testsets import read_words
from w2vcli.settings import Decoding
from w2vcli.suggestions import folding
from w2vcli.vectors import Vectors
from w2vcli.vocab import spelled

UNKNOWN_EXAMPLES = 5

Word: TypeAlias = str | int | np.integer[Any]
WordList: TypeAlias = Path | Iterable[Word]  # a file with a word a line, or the words themselves


def words_of(words: WordList, decoding: Decoding, known: Container[str] = ()) -> list[str]:
    if isinstance(words, str | os.PathLike):
        return read_words(os.fspath(words), decoding, known)
    return list(map(spelled, words))


def known_words(
    vectors: Vectors,
    listed: Iterable[str],
    name: str,
    status: Status,
    case_sensitive: bool = False,
    spelling: Callable[[str], str] = str,
) -> list[str]:
    """The listed words as the vectors spell them. Says how many were found.

    `spelling` reads a word as the vectors' corpus was read."""
    found = {word: read if (read := spelling(word)) in vectors.index else None for word in listed}
    if None in found.values():
        fold = folding(vectors.words, case_sensitive)
        rows = vectors.folded_index(fold)
        missing = (word for word, known in found.items() if known is None)
        if near := {w: vectors.words[rows[fold(w)]] for w in missing if fold(w) in rows}:
            found |= near
            word, known = next(iter(near.items()))
            warn(
                f"{name}: {len(near):,} word(s) matched only in another letter case or Unicode "
                f"form, as {word!r} did {known!r}"
                + "; for ids, use `case_sensitive`"
                * (not case_sensitive)
            )
    tokens = {word: spelling(word) for word, known in found.items() if known is None}
    unseen = dict.fromkeys(vectors.unseen(tokens.values()))
    found |= {word: token for word, token in tokens.items() if token in unseen}
    unknown = [word for word, known in found.items() if known is None]
    summary = f"{name}: found {len(found) - len(unknown)} of {len(found)} words"
    if unseen:
        summary += f", {len(unseen)} of them by spelling alone ({examples(list(unseen))})"
    if unknown:
        summary += f"; unknown: {examples(unknown)}"
    if len(unknown) == len(found):
        raise W2VError(summary)
    (warn if unknown or unseen else status.line)(summary)
    return list(dict.fromkeys(known for known in found.values() if known is not None))


def examples(words: list[str]) -> str:
    return ", ".join(map(repr, words[:UNKNOWN_EXAMPLES])) + ", ..." * (
        len(words) > UNKNOWN_EXAMPLES
    )
