"""`Vectors`, a list of words with a vector for each, on which every query works."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from w2vcli.basics.arrays import Doubles, Flags, Floats, Ints, row_slices
from w2vcli.config.reading import Reading
from w2vcli.errors import W2VError
from w2vcli.model.nearest import Searchable
from w2vcli.model.subwords.rows import Subwords
from w2vcli.model.suggestions import Speller
from w2vcli.model.vocabulary import most_frequent

if TYPE_CHECKING:
    from w2vcli.model.model import Model

# The search for similar spellings stops after this many words of the vocabulary.
SPELLING_CANDIDATES = 100_000

AnyVectors = TypeVar("AnyVectors", bound="Vectors")


class UnknownWord(W2VError, KeyError):
    """A word has no vector, or its vector is untrained. This is also a KeyError.

    The message suggests similar spellings. That search is slow, so `hint` is called only when the
    error is converted to a string.
    """

    def __init__(self, message: str = "", hint: Callable[[], str] = str) -> None:
        super().__init__(message)
        self._hint = hint

    def __str__(self) -> str:
        return f"{self.args[0]}{self._hint()}"

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return UnknownWord, (str(self),)


def on_second_side(sides: tuple[str, str] | None, words: list[str]) -> Flags:
    """Returns whether each node is of a bipartite graph's second kind, judging by its prefix.

    If `sides` is None, the graph is not bipartite, and all flags are False.
    """
    if not sides:
        return np.zeros(len(words), bool)
    return np.array([word.startswith(f"{sides[1]}:") for word in words], bool)


@dataclass
class Vectors:
    """Words and a matrix with a row for each word, from any kind of file or model.

    Attributes:
        counts: How often each word occurred in the corpus, if that is known.
        subwords: The n-gram rows that give vectors to out-of-vocabulary words, if there are any.
        name: What messages call these vectors, such as their file's path.
        reading: How the training corpus was tokenized. Queries are tokenized in the same way.
        trained_counts: After continued training, each word's count in the latest run.
        sides: The names of a bipartite graph's two kinds of node, which are the prefixes of the
            nodes' names, as in user:7.
        is_weighted: Each row's length is the word's weight in a text, so a text's vector is the
            plain mean of its words' rows.
        model: The whole model, if there is one. A subset or a transformed copy, as from `take` or
            `with_matrix`, does not inherit `model`, `format` or `format_version`.
        format: The format of the file that the vectors came from.
        format_version: The version of that format, if it has versions.
    """

    words: list[str]
    matrix: Floats
    counts: Ints | None = None
    subwords: Subwords | None = None
    name: str = field(default="the vectors", compare=False)
    reading: Reading = field(default=Reading(), compare=False)
    trained_counts: Ints | None = field(default=None, compare=False)
    sides: tuple[str, str] | None = field(default=None, compare=False, kw_only=True)
    is_weighted: bool = field(default=False, compare=False, kw_only=True)
    model: "Model | None" = field(default=None, compare=False, repr=False, kw_only=True)
    format: str = field(default="vectors", compare=False, kw_only=True)
    format_version: int | None = field(default=None, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        if not self.matrix[:1].flags.c_contiguous:  # Native code needs each row to be contiguous.
            self.matrix = np.ascontiguousarray(self.matrix)

    def __len__(self) -> int:
        return len(self.words)

    @property
    def size(self) -> int:
        """The number of dimensions of a vector."""
        return int(self.matrix.shape[1])

    @cached_property
    def index(self) -> dict[str, int]:
        """The row of each word."""
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def on_second_side(self) -> Flags:
        """Whether each node is of a bipartite graph's second kind."""
        return on_second_side(self.sides, self.words)

    def whole(self) -> "Vectors":
        """Returns the vectors with their `model`. Subclasses that load it lazily override this."""
        return self

    def folded_index(self, fold: Callable[[str], str]) -> dict[str, int]:
        """Maps each `fold(word)`, such as the word in lower case, to its first row."""
        return {fold(self.words[row]): row for row in reversed(range(len(self)))}

    def row(self, word: str) -> int:
        """Returns a word's row number, or raises UnknownWord if it is not in the vocabulary."""
        if word in self.index:
            return self.index[word]
        raise self._unknown(word)

    def vector(self, row: int) -> Floats:
        """Returns a copy of one row."""
        values: Floats = self.matrix[row].copy()
        return values

    @cached_property
    def untrained(self) -> Ints:
        """The numbers of the all-zero rows. Their words are untrained, and are never answers."""
        return zero_rows(self.matrix)

    def require_trained(self) -> "Vectors":
        """Returns these vectors, or raises UnknownWord if any of them is all zeros."""
        if len(self.untrained):
            word = self.words[self.untrained[0]]
            raise UnknownWord(
                f"{word!r} is untrained: its vector is all zeros, so it has no neighbours"
            )
        return self

    def _unknown(self, word: str, more: str = "") -> UnknownWord:
        return UnknownWord(f"{word!r} is not in the vocabulary{more}", lambda: self._hint(word))

    def _hint(self, word: str) -> str:
        if word.isdecimal():  # An id with similar digits is an unrelated item, and no useful hint.
            return ""
        return self._speller.hint(word, self.index.__contains__)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self.words[:SPELLING_CANDIDATES])

    def of_words(self, words: Sequence[str]) -> "Vectors":
        """Returns the vectors of these words, using any subwords for out-of-vocabulary words.

        Raises:
            UnknownWord: A word is not in the vocabulary, and has no trained n-gram.
        """
        if not self.subwords or all(map(self.index.__contains__, words)):
            return self.take([self.row(word) for word in words])
        is_known = np.array([word in self.index for word in words], bool)
        known = self.take(self.rows_among(words))
        unseen = list(compress(words, ~is_known))
        from_ngrams = self.subwords.vectors(unseen)
        if untrained := list(compress(unseen, ~_is_not_zero(from_ngrams))):
            raise self._unknown(untrained[0], ", nor is any of its n-grams trained")
        matrix = np.empty((len(words), self.size), np.float32)
        matrix[is_known] = known.matrix
        matrix[~is_known] = from_ngrams
        found = self._with_rows(list(words), matrix, _spread(known.counts, is_known))
        return replace(found, trained_counts=_spread(known.trained_counts, is_known))

    def _with_rows(self, words: list[str], matrix: Floats, counts: Ints | None) -> "Vectors":
        kept = self.subwords, self.name, self.reading
        return Vectors(words, matrix, counts, *kept, sides=self.sides, is_weighted=self.is_weighted)

    def unseen(self, words: Iterable[str]) -> list[str]:
        """Returns the distinct out-of-vocabulary `words` that get a vector from their n-grams."""
        missing = [word for word in dict.fromkeys(words) if word not in self.index]
        if not self.subwords or not missing:
            return []
        return list(compress(missing, _is_not_zero(self.subwords.vectors(missing))))

    def with_matrix(self, matrix: Floats) -> "Vectors":
        """Returns the same words with another matrix, to which any n-gram rows are refitted."""
        subwords = self.subwords and Subwords.fitted(self.subwords.ngrams, self.words, matrix)
        return replace(
            self._with_rows(self.words, matrix, self.counts),
            subwords=subwords,
            trained_counts=self.trained_counts,
        )

    def turned(self, axes: Floats) -> "Vectors":
        """Returns the vectors, and any n-gram rows, multiplied by the rotation matrix `axes`."""
        turned = self.with_matrix(self.matrix @ axes)
        return replace(turned, subwords=self.subwords and self.subwords.turned(axes))

    def rows_among(self, words: Iterable[str]) -> list[int]:
        """Returns the row numbers of the words, skipping out-of-vocabulary words."""
        return [self.index[word] for word in words if word in self.index]

    @cached_property
    def norms(self) -> Doubles:
        """Each row's length, or 1 for a zero row. This is cached, so the matrix must not change."""
        norms = np.empty(len(self))
        for rows in row_slices(*self.matrix.shape):
            norms[rows] = row_lengths(self.matrix[rows])
        return norms

    @cached_property
    def searchable(self) -> Searchable:
        """The matrix and its norms, prepared for the nearest-neighbour search."""
        return Searchable(self.matrix, self.norms)

    def unit(self, rows: slice | Ints = slice(None)) -> Floats:
        """Returns a copy of these rows, scaled to length 1."""
        batch = self.matrix[rows]
        return np.divide(batch, self.norms[rows, None], out=np.empty(batch.shape, np.float32))

    def cosines(self, unit_queries: Floats, rows: slice = slice(None)) -> Floats:
        """Returns the cosine of each query with each of these rows. Queries must have length 1."""
        if (scales := self._scales) is None:
            return unit_queries @ self.unit(rows).T
        if len(unit_queries) >= self.size:  # Scaling the rows then costs less than scaling scores.
            return unit_queries @ (self.matrix[rows] * scales[rows, None]).T
        scores = unit_queries @ self.matrix[rows].T
        scores *= scales[rows]
        return scores

    @cached_property
    def _scales(self) -> Floats | None:
        """The factors that scale the rows to length 1, or None if float32 cannot hold them all."""
        fits = self.norms.min() > 1e-30 and self.norms.max() < 1e30
        return (1 / self.norms).astype(np.float32) if fits else None

    def take(self, rows: slice | Sequence[int]) -> "Vectors":
        """Returns these rows with their words and counts. A slice shares this object's matrix."""
        words = self.words[rows] if isinstance(rows, slice) else [self.words[row] for row in rows]
        taken = self._with_rows(words, self.rows_at(rows), None)
        taken.counts, taken.trained_counts = (
            None if counts is None else counts[rows]
            for counts in (self.counts, self.trained_counts)
        )
        return taken

    def most_frequent(self, count: int) -> "Vectors":
        """Returns the `count` most frequent words, or the first words if there are no counts."""
        if self.counts is None or (np.diff(self.counts) <= 0).all():
            return self.take(slice(count))
        return self.take(most_frequent(self.counts, 0, count).tolist())

    def rows_at(self, rows: slice | Sequence[int]) -> Floats:
        """Returns these rows of the matrix. A subclass may compute them on demand."""
        return self.matrix[rows]

    def shares(self) -> Doubles:
        """Returns each word's share of the tokens, from its count or else by Zipf's law."""
        has_counts = self.counts is not None and self.counts.any()
        counts = np.asarray(self.counts if has_counts else 1 / np.arange(1, len(self) + 1))
        return np.asarray(counts / counts.sum(dtype=np.float64))

    def renamed(self, words: list[str]) -> "Vectors":
        """Returns the same rows with other words, and no counts or subwords, to write to a file."""
        twin = self.changed(words=words, counts=None, subwords=None)
        vars(twin).pop("index", None)
        return twin

    def changed(self: AnyVectors, **attributes: Any) -> AnyVectors:
        """Returns a shallow copy in which these attributes are replaced.

        Unlike `dataclasses.replace`, this does not read the attributes, so a lazily computed matrix
        stays uncomputed.
        """
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), **attributes)
        return twin

    def nonfinite_rows(self) -> Ints:
        """Returns the numbers of the rows that hold NaN or infinity."""
        return nonfinite_rows(self.matrix)

    def require_finite(self, name: str) -> None:
        """Raises W2VError, which calls the vectors `name`, if a row holds NaN or infinity."""
        if len(rows := self.nonfinite_rows()):
            row = int(rows[0])
            raise W2VError(
                f"{name}, row {row + 1} ({self.words[row]!r}): NaN or infinity; "
                "w2v info lists such rows"
            )

    def duplicate_rows(self) -> list[int]:
        """Returns the rows whose word has occurred in an earlier row."""
        if len(set(self.words)) == len(self):
            return []
        first = self.folded_index(str)
        return [row for row, word in enumerate(self.words) if first[word] != row]

    def without(self, rows: Sequence[int]) -> "Vectors":
        """Returns the vectors without these rows.

        The other rows are moved up in place, so this object must not be used afterwards.
        """
        kept = np.delete(np.arange(len(self)), rows)
        for batch in row_slices(len(kept), self.size):
            self.matrix[batch] = self.matrix[kept[batch]]
        words = [self.words[row] for row in kept.tolist()]
        counts = None if self.counts is None else self.counts[kept]
        return self._with_rows(words, self.matrix[: len(kept)], counts).changed(format=self.format)

    def packed(self, rows: slice) -> Floats:
        """Returns these rows as one contiguous array."""
        return np.ascontiguousarray(self.matrix[rows])


@dataclass
class SmallVectors(Vectors):
    """A small model, which keeps only what queries need. Its values are rounded to `dtype`."""

    dtype: str = "float32"


def nonfinite_rows(matrix: Floats) -> Ints:
    """Returns the numbers of the rows that hold NaN or infinity."""
    suspects = (rows for rows in row_slices(*matrix.shape) if not np.isfinite(matrix[rows]).all())
    found = [rows.start + np.flatnonzero(~np.isfinite(matrix[rows]).all(1)) for rows in suspects]
    return np.concatenate([np.empty(0, np.int64), *found])


def zero_rows(matrix: Floats) -> Ints:
    """Returns the numbers of the rows that are all zeros."""
    suspects = np.flatnonzero(~matrix[:, :1].any(axis=1))  # One column rules out nearly all rows.
    parts = (suspects[some] for some in row_slices(len(suspects), matrix.shape[1]))
    return np.concatenate([suspects[:0], *(rows[~_is_not_zero(matrix[rows])] for rows in parts)])


def normalize(matrix: Floats) -> Floats:
    """Scales each row to length 1, in place. A zero row stays zero."""
    for rows in row_slices(*matrix.shape):
        matrix[rows] /= row_lengths(matrix[rows])[:, None]
    return matrix


def _spread(counts: Ints | None, is_known: Flags) -> Ints | None:
    """Returns a count for each word: the `counts` where `is_known` is true, and 0 elsewhere."""
    if counts is None:
        return None
    spread = np.zeros(len(is_known), np.int64)
    spread[is_known] = counts
    return spread


def _is_not_zero(matrix: Floats) -> Flags:
    return np.asarray(matrix.any(axis=1))


def row_lengths(batch: Floats) -> Doubles:
    """Returns each row's length, or 1 for a row of zeros."""
    # In float64, the squares of very large or very small values stay in range.
    lengths = np.sqrt(np.einsum("ij,ij->i", batch, batch, dtype=np.float64))
    return np.where(lengths > 0, lengths, 1)
