"""Words and a vector for each: what every query works on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from w2vcli._spellings import Speller
from w2vcli.arrays import Doubles, Floats, Ints, row_blocks
from w2vcli.errors import W2VError

SPELLING_CANDIDATES = 100_000


class UnknownWord(W2VError, KeyError):
    """A word that has no vector. Its hint is worked out only if the message is read."""

    def __init__(self, message: str = "", hint: Callable[[], str] = str) -> None:
        super().__init__(message)
        self._hint = hint

    def __str__(self) -> str:
        return f"{self.args[0]}{self._hint()}"

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return UnknownWord, (str(self),)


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
        raise UnknownWord(f"{word!r} is not in the vocabulary", lambda: self._hint(word))

    def _hint(self, word: str) -> str:
        return self._speller.hint(word, self.index.__contains__)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.words[:SPELLING_CANDIDATES])

    def of_words(self, words: Sequence[str]) -> "Vectors":
        """The vectors of these words. Queries ask here, and do not count on a word having a row."""
        return self.take([self.row(word) for word in words])

    def rows_among(self, words: Iterable[str]) -> list[int]:
        """The rows of those of the words that have one."""
        return [self.index[word] for word in words if word in self.index]

    @cached_property
    def norms(self) -> Doubles:
        """Each row's length, or 1 for a zero row. They are kept, so the matrix must not change."""
        norms = np.empty(len(self))
        for rows in row_blocks(*self.matrix.shape):
            norms[rows] = _lengths(self.matrix[rows])
        return norms

    def unit(self, rows: slice | Ints = slice(None)) -> Floats:
        """A copy of these rows, at length 1."""
        block = self.matrix[rows]
        return np.divide(block, self.norms[rows, None], out=np.empty(block.shape, np.float32))

    def cosines(self, unit_queries: Floats, rows: slice = slice(None)) -> Floats:
        """Of each query with each of these rows. It scales the scores or the rows: the fewer."""
        if (scales := self._scales) is None:
            return unit_queries @ self.unit(rows).T
        if len(unit_queries) >= self.size:
            return unit_queries @ (self.matrix[rows] * scales[rows, None]).T
        scores = unit_queries @ self.matrix[rows].T
        scores *= scales[rows]
        return scores

    @cached_property
    def _scales(self) -> Floats | None:
        """What brings each row to length 1; None if a length is too extreme for float32."""
        fits = self.norms.min() > 1e-30 and self.norms.max() < 1e30
        return (1 / self.norms).astype(np.float32) if fits else None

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
        matrix[rows] /= _lengths(matrix[rows])[:, None]
    return matrix


def _lengths(block: Floats) -> Doubles:
    # In float64, the squares of very large or very small values stay in range.
    lengths = np.sqrt(np.einsum("ij,ij->i", block, block, dtype=np.float64))
    return np.where(lengths > 0, lengths, 1)
