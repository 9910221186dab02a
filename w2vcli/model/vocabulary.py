"""A vocabulary of words and their counts, and the conversions of tokens to and from words."""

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
LARGEST_ID = 1e38  # A float of this magnitude or more is not accepted as a whole-number id.
Word: TypeAlias = str | int | np.integer[Any]


@dataclass
class Vocabulary:
    """Words and their counts, in the order of a model's rows.

    Attributes:
        words: A list of the words, as strings.
        counts: How often each word occurs in the corpus, as a NumPy array of integers.
        lines: The count of the end-of-sentence token </s>, which is not among the `words`.
    """

    words: list[str]
    counts: Ints
    lines: int = 0

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"<Vocabulary: {len(self):,} words>"

    def cut(self, min_count: int, max_vocab: int | None) -> "Vocabulary":
        """Returns a vocabulary of only the frequent words.

        Args:
            min_count: Drop the words whose count is lower than this.
            max_vocab: Keep at most this many of the most frequent words. None means no limit.

        Returns:
            A new vocabulary, sorted by descending count. Words with equal counts keep their order.
        """
        kept = most_frequent(self.counts, min_count, max_vocab)
        return Vocabulary([self.words[i] for i in kept.tolist()], self.counts[kept], self.lines)

    def without(self, words: Container[str]) -> "Vocabulary":
        """Returns a vocabulary without the given words.

        Args:
            words: The words to drop. Any that are not in the vocabulary are ignored.

        Returns:
            A new vocabulary, in which the remaining words keep their order and their counts.
        """
        kept = [row for row, word in enumerate(self.words) if word not in words]
        return Vocabulary([self.words[row] for row in kept], self.counts[kept], self.lines)


def most_frequent(counts: Ints, min_count: int, max_vocab: int | None) -> Ints:
    """Returns the indices of the `max_vocab` highest counts that are at least `min_count`.

    The indices are sorted by descending count, and equal counts keep their order.
    """
    frequent = np.flatnonzero(counts >= min_count)
    return frequent[np.argsort(-counts[frequent], kind="stable")][:max_vocab]


def encode_word(word: str) -> bytes:
    """Encodes a word as UTF-8, and restores any invalid bytes that `decode_word` preserved."""
    return word.encode("utf-8", "surrogateescape")


def decode_word(word: bytes) -> str:
    """Decodes a word from UTF-8. Invalid bytes are preserved as surrogate escapes."""
    return word.decode("utf-8", "surrogateescape")


def as_word(token: object) -> str:
    """Returns a Python caller's token as a string.

    A whole number of any type becomes its digits, so 7 and 7.0 both give "7". The reason is that
    pandas turns a column of ids into floats if one id is missing. `files/columns.py` has the same
    rule in SQL.

    Raises:
        TypeError: The token is neither a string nor a whole number.
    """
    if isinstance(token, str):
        return token
    if is_whole_number(token):
        return str(int(token))
    raise TypeError(
        f"a token must be a string or a whole number, but {reprlib.repr(token)} is "
        f"{type(token).__name__}"
    )


def is_whole_number(value: object) -> TypeGuard[SupportsInt]:
    """Returns whether the value is a real number with no fraction, such as 7 or 7.0.

    Booleans and NumPy's time differences do not count, although they are integer types.
    """
    if isinstance(value, int | np.integer):
        return not isinstance(value, bool | np.timedelta64)
    # This test covers Decimal too, without importing the decimal module, which is slow to load.
    number: Any = value
    if isinstance(value, numbers.Number) and not isinstance(value, complex | np.complexfloating):
        return bool(abs(float(number)) < LARGEST_ID and number == int(number))
    return False


def in_order(items: Any) -> Any:
    """Returns a set as a sorted list, and any other value unchanged.

    A set's own order changes from run to run, which would make results irreproducible.
    """
    if isinstance(items, set | frozenset):
        return sorted(items, key=lambda item: str(in_order(item)))
    return items


def underscored(word: str) -> str:
    """Replaces each space, tab and carriage return with _, for formats that cannot hold them."""
    return re.sub("[ \t\r]", "_", word)


def renamed_words(words: list[str], changes: dict[str, str], name: str) -> list[str]:
    """Returns the words under the names that they must have in an output file.

    Args:
        words: The words to be written.
        changes: The new name of each word that the file cannot hold as it is.
        name: The name of the file, for the error message.

    Raises:
        W2VError: Two different words would get the same name.
    """
    if not changes:
        return words
    renamed = [changes.get(word, word) for word in words]
    first: dict[str, str] = {}
    for word, new_name in zip(words, renamed, strict=True):
        if first.setdefault(new_name, word) != word:
            raise W2VError(
                f"{name} cannot hold white space in a word, and if white space were replaced by _, "
                f"{first[new_name]!r} and {word!r} would be one word; rename one of them, or "
                "write a .w2v or .parquet file instead"
            )
    return renamed


def warn_of_changes(changes: dict[str, str], name: str) -> None:
    """Warns, with one example, if any words were renamed to fit the output file `name`."""
    if changes:
        word, new_name = next(iter(changes.items()))
        warn(
            f"{name} cannot hold white space in a word, so white space is replaced by _ in "
            f"{len(changes):,} word(s); for example, {word!r} is {new_name!r} in the file"
        )
