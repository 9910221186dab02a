"""Words and a vector for each: what every query works on."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from w2vcli.arrays import Floats, Ints, row_blocks
from w2vcli.errors import W2VError

SPELLING_CANDIDATES = 100_000


class UnknownWord(W2VError):
    """A word that has no vector."""


@dataclass
class Vectors:
    words: list[str]
    matrix: Floats
    counts: Ints | None = None

    def __len__(self) -> int:
        return len(self.words)

    @property
    def size(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def folded_index(self, fold: Callable[[str], str]) -> dict[str, int]:
        """Each folded spelling's first row."""
        return {fold(self.words[row]): row for row in reversed(range(len(self)))}

    def row(self, word: str) -> int:
        if word in self.index:
            return self.index[word]
        cased = [form for form in (word.lower(), word.title(), word.upper()) if form in self.index]
        close = cased[:1] or difflib.get_close_matches(word, self.words[:SPELLING_CANDIDATES])
        hint = f"; closest spellings: {', '.join(close)}" if close else ""
        raise UnknownWord(f"{word!r} is not in the vocabulary{hint}")

    def take(self, rows: slice | Sequence[int]) -> "Vectors":
        words = self.words[rows] if isinstance(rows, slice) else [self.words[row] for row in rows]
        return Vectors(words, self.matrix[rows], None if self.counts is None else self.counts[rows])

    def duplicate_rows(self) -> list[int]:
        """The rows whose word has occurred before."""
        if len(set(self.words)) == len(self):
            return []
        first = self.folded_index(str)
        return [row for row, word in enumerate(self.words) if first[word] != row]

    def without(self, rows: Sequence[int]) -> "Vectors":
        """Drops rows by moving the others up, so this object must not be used again."""
        kept = np.delete(np.arange(len(self)), rows)
        for block in row_blocks(len(kept), self.size):
            self.matrix[block] = self.matrix[kept[block]]
        return Vectors([self.words[row] for row in kept.tolist()], self.matrix[: len(kept)])

    def packed(self, rows: slice) -> Floats:
        return np.ascontiguousarray(self.matrix[rows])


def nonfinite_rows(matrix: Floats) -> Ints:
    suspects = (rows for rows in row_blocks(*matrix.shape) if not np.isfinite(matrix[rows]).all())
    found = [rows.start + np.flatnonzero(~np.isfinite(matrix[rows]).all(1)) for rows in suspects]
    return np.concatenate([np.empty(0, np.int64), *found])


def normalize(matrix: Floats) -> Floats:
    """Scales each row to length 1, in place. A zero row stays zero."""
    for rows in row_blocks(*matrix.shape):
        block = matrix[rows]
        # In float64, the squares of very large or very small values stay in range.
        lengths = np.sqrt(np.einsum("ij,ij->i", block, block, dtype=np.float64))
        block /= np.where(lengths > 0, lengths, 1)[:, None]
    return matrix
