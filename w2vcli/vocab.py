"""Words and their counts."""

import reprlib
from dataclasses import dataclass

import numpy as np

from w2vcli.arrays import Ints

SENTENCE_MARK = "</s>"


@dataclass
class Vocabulary:
    words: list[str]
    counts: Ints
    lines: int = 0  # the count of </s>, which is not among the words

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"<Vocabulary: {len(self):,} words>"

    def cut(self, min_count: int, max_vocab: int | None) -> "Vocabulary":
        kept = most_frequent(self.counts, min_count, max_vocab)
        return Vocabulary([self.words[i] for i in kept.tolist()], self.counts[kept], self.lines)


def most_frequent(counts: Ints, min_count: int, max_vocab: int | None) -> Ints:
    """Positions by falling count; ties stay in their order."""
    frequent = np.flatnonzero(counts >= min_count)
    return frequent[np.argsort(-counts[frequent], kind="stable")][:max_vocab]


def encode_word(word: str) -> bytes:
    """UTF-8, with any bytes that were passed through on reading put back."""
    return word.encode("utf-8", "surrogateescape")


def decode_word(word: bytes) -> str:
    return word.decode("utf-8", "surrogateescape")


def spelled(token: object) -> str:
    """A token from Python as a word. An integer id is its digits."""
    if isinstance(token, str):
        return token
    if isinstance(token, int | np.integer) and not isinstance(token, bool):
        return str(int(token))
    raise TypeError(
        f"a token is a string or an integer, and {reprlib.repr(token)} is {type(token).__name__}"
    )
