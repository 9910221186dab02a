"""Words and their counts."""

import numbers
import re
import reprlib
from collections.abc import Container
from dataclasses import dataclass
from typing import Any, SupportsInt, TypeAlias, TypeGuard

import numpy as np

from w2vcli.basics.arrays import Ints
from w2vcli.errors import W2VError, warn

SENTENCE_MARK = "</s>"
LARGEST_ID = 1e38  # A larger float is not written out in digits.
Word: TypeAlias = str | int | np.integer[Any]


@dataclass
class Vocabulary:
    """The `words` and their `counts`, in the order of a model's rows."""

    words: list[str]
    counts: Ints
    lines: int = 0  # This is the count of </s>, which is not among the words.

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"<Vocabulary: {len(self):,} words>"

    def cut(self, min_count: int, max_vocab: int | None) -> "Vocabulary":
        kept = most_frequent(self.counts, min_count, max_vocab)
        return Vocabulary([self.words[i] for i in kept.tolist()], self.counts[kept], self.lines)

    def without(self, words: Container[str]) -> "Vocabulary":
        kept = [row for row, word in enumerate(self.words) if word not in words]
        return Vocabulary([self.words[row] for row in kept], self.counts[kept], self.lines)


def most_frequent(counts: Ints, min_count: int, max_vocab: int | None) -> Ints:
    """Returns the positions of the counts to keep, by falling count. Ties keep their order."""
    frequent = np.flatnonzero(counts >= min_count)
    return frequent[np.argsort(-counts[frequent], kind="stable")][:max_vocab]


def encode_word(word: str) -> bytes:
    """Encodes as UTF-8, and puts back any undecodable bytes that reading passed through."""
    return word.encode("utf-8", "surrogateescape")


def decode_word(word: bytes) -> str:
    return word.decode("utf-8", "surrogateescape")


def as_word(token: object) -> str:
    """Returns a token from Python as a string.

    A whole number becomes its digits, whatever its type: pandas turns ids into floats if one of
    them is missing. `files/columns.py` has the same rule in SQL.
    """
    if isinstance(token, str):
        return token
    if is_whole_number(token):
        return str(int(token))
    raise TypeError(
        f"a token is a string or a whole number, and {reprlib.repr(token)} is "
        f"{type(token).__name__}"
    )


def is_whole_number(value: object) -> TypeGuard[SupportsInt]:
    if isinstance(value, int | np.integer):
        return not isinstance(value, bool | np.timedelta64)
    # A Decimal is a Number too. It is not named here, as its module is slow to import.
    number: Any = value
    if isinstance(value, numbers.Number) and not isinstance(value, complex | np.complexfloating):
        return bool(abs(float(number)) < LARGEST_ID and number == int(number))
    return False


def in_order(items: Any) -> Any:
    """Sorts a set, whose own order changes from run to run. Anything else is returned as it is."""
    if isinstance(items, set | frozenset):
        return sorted(items, key=lambda item: str(in_order(item)))
    return items


def underscored(word: str) -> str:
    """Returns the word with _ for each space, for a format that cannot hold white space."""
    return re.sub("[ \t\r]", "_", word)


def renamed_words(words: list[str], changes: dict[str, str], name: str) -> list[str]:
    """Applies the changes that the file `name` needs, and refuses to make two words the same."""
    if not changes:
        return words
    renamed = [changes.get(word, word) for word in words]
    first: dict[str, str] = {}
    for word, new_name in zip(words, renamed, strict=True):
        if first.setdefault(new_name, word) != word:
            raise W2VError(
                f"{name} cannot hold white space in a word, and with _ in its place "
                f"{first[new_name]!r} and {word!r} would be one; rename one of them, or keep "
                "them in a .w2v, .npy or .parquet"
            )
    return renamed


def warn_of_changes(changes: dict[str, str], name: str) -> None:
    if changes:
        word, new_name = next(iter(changes.items()))
        warn(
            f"{name} cannot hold white space in a word, so {len(changes):,} word(s) have _ in its "
            f"place: {word!r} is {new_name!r}"
        )
