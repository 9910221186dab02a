"""The vectors of a memory-mapped fastText file.

A word's vector is the mean of the word's own row and the rows of its n-grams' buckets. Vectors are
computed on demand, so looking up a few words does not read the whole file.
"""

import mmap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from w2vcli.basics.arrays import Floats, Ints, row_slices
from w2vcli.basics.csr import CSR
from w2vcli.config import limits
from w2vcli.config.settings import Settings
from w2vcli.errors import SettingsError, W2VError
from w2vcli.formats.fasttext import header as fields
from w2vcli.formats.fasttext.header import Header
from w2vcli.formats.fasttext.offset import output_shift
from w2vcli.model.model import Model
from w2vcli.model.subwords.ngrams import Ngrams
from w2vcli.model.subwords.rows import BucketRows, BucketSubwords
from w2vcli.model.vectors import Vectors, nonfinite_rows
from w2vcli.model.vocabulary import SENTENCE_MARK, Vocabulary

WINDOW = 1 << 26  # At most about this many of the file's floats are in memory at a time.
# Mapped pages are released only after this many rows have been read, so that single lookups are
# quick.
FEW_ROWS = 256
RECENT_WORDS = 10_000  # The vectors of up to this many looked-up words are cached.


@dataclass
class MappedRows:
    """The input and output matrices of a fastText file, as views of its memory map."""

    name: str
    memory: mmap.mmap
    inputs: Floats  # The words' own rows come first, and then the buckets' rows.
    outputs: Floats
    _rows_in_memory: int = 0

    def add(self, matrix: Floats, lists: Sequence[CSR], sums: Floats) -> Floats:
        """Adds up rows of the file, reading WINDOW floats at a time to bound the memory in use.

        Args:
            matrix: `inputs`, `outputs` or a slice of either.
            lists: For each sum, a list of the rows of `matrix` to add up. The lists come in
                batches, each of which is a CSR.
            sums: The sums, one for each list, in the order of the batches. sums[i] is increased by
                the rows of `matrix` that list i names.

        Returns:
            `sums`, which is changed in place.

        Raises:
            W2VError: A sum is NaN or infinite.
        """
        self._rows_in_memory += sum(len(some.members) for some in lists)
        releases = self._rows_in_memory > FEW_ROWS
        for window in row_slices(len(matrix), matrix.shape[1], WINDOW):
            done = 0
            for some in lists:
                some.within(window).add_rows(matrix, sums[done : done + len(some)])
                done += len(some)
            if releases:
                self.memory.madvise(mmap.MADV_DONTNEED)
                self._rows_in_memory = 0
        if len(nonfinite_rows(sums)):
            raise W2VError(f"{self.name} is a damaged fastText model: it holds NaN or infinity")
        return sums

    def take(self, matrix: Floats, rows: Ints) -> Floats:
        """Returns a copy of the given rows of `matrix`: `inputs`, `outputs` or a slice of either.

        Raises:
            W2VError: The rows do not fit in memory, or contain NaN or infinity.
        """
        shape = len(rows), matrix.shape[1]
        if len(rows) > FEW_ROWS:  # Finding the memory limit takes longer than reading a few rows.
            limits.require_memory(4 * shape[0] * shape[1], self.name, "keep fewer words with `top`")
        lists = CSR(np.arange(len(rows) + 1), rows.astype(np.uint32))
        return self.add(matrix, [lists], np.zeros(shape, np.float32))


class _FileSubwords(BucketSubwords):
    """The n-gram vectors of a fastText file, in which every bucket has a row.

    As in fastText, buckets that were never trained also contribute to a word's vector.
    """

    def __init__(self, ngrams: Ngrams, words: list[str], rows: MappedRows) -> None:
        super().__init__(ngrams, words, self._in_use)
        self.file = rows
        self.buckets = rows.inputs[len(words) :]

    def sums(self, lists: CSR) -> Floats:
        sums = np.zeros((len(lists), self.buckets.shape[1]), np.float32)
        return self.file.add(self.buckets, [lists], sums)

    def every_row(self, buckets: slice) -> Floats:
        return self.file.take(self.buckets, np.arange(buckets.start, buckets.stop))

    def _in_use(self) -> BucketRows:
        """Returns the ids and rows of all buckets whose row is not zero.

        A bucket that fastText never trained still has its random initial values. Such a bucket is
        included, because it contributes to the vectors of out-of-vocabulary words.
        """
        batches = row_slices(len(self.buckets), self.buckets.shape[1], WINDOW // 16)
        used = np.flatnonzero(np.concatenate([self.every_row(b).any(axis=1) for b in batches]))
        return used.astype(np.uint32), self.file.take(self.buckets, used)

    def __reduce__(self) -> tuple[Any, ...]:
        return BucketSubwords, (self.ngrams, self._words, self.table)


class FastTextVectors(Vectors):
    """The word vectors of a fastText file, each computed from the file's rows when it is needed."""

    def __init__(
        self, header: Header, words: list[str], keys: list[bytes], counts: Ints, rows: MappedRows
    ) -> None:
        """`keys` are the words' raw bytes in the file, from which fastText took the n-grams."""
        self.header = header
        self.words = words
        self.counts = counts
        self._keys = keys
        self._file = rows
        self._recent: dict[int, Floats] = {}
        self._subwords = _FileSubwords(header.ngrams, words, rows) if header.ngrams else None
        self.subwords = self._subwords

    @property
    def size(self) -> int:
        return self.header.size

    @cached_property
    def matrix(self) -> Floats:  # type: ignore[override]
        """The vectors of all words, which are computed on first use."""
        return self._composed(np.arange(len(self)))

    def require_finite(self, name: str) -> None:
        """Does nothing, because rows are checked as they are read."""

    def vector(self, row: int) -> Floats:
        if (values := self._recent.get(row)) is None:
            if len(self._recent) >= RECENT_WORDS:
                self._recent.clear()
            values = self._recent[row] = self.rows_at([row])[0]
        return values.copy()

    def rows_at(self, rows: slice | Sequence[int]) -> Floats:
        if "matrix" in vars(self):
            return self.matrix[rows]
        return self._composed(
            np.array(range(len(self))[rows] if isinstance(rows, slice) else rows, int)
        )

    def _composed(self, rows: Ints) -> Floats:
        means = self._file.take(self._file.inputs[: len(self)], rows)
        if self._subwords and len(rows):
            batches = (rows[batch].tolist() for batch in row_slices(len(rows), 8))
            keys = ([self._keys[row] for row in batch] for batch in batches)
            lists = list(map(self._subwords.ngrams.of_bytes, keys))
            self._file.add(self._subwords.buckets, lists, means)
            means /= np.concatenate([some.lengths + 1 for some in lists], dtype="f4")[:, None]
        return means

    def whole(self) -> Vectors:
        """Returns the vectors with their `model`, or `self` if the file has no usable model."""
        model = self._as_model()
        return model.vectors().changed(name=self.name) if model else self

    def _as_model(self) -> Model | None:
        """Returns the whole model, or None if w2v cannot use the file's output vectors.

        w2v can use only the output vectors of an unsupervised model that was trained by negative
        sampling, and only if they are not all zeros.
        """
        header, ngrams = self.header, self.header.ngrams
        if header.model == fields.SUPERVISED or header.loss != fields.NEGATIVE_SAMPLING:
            return None
        outputs = self._file.outputs
        has_outputs = any(outputs[rows].any() for rows in row_slices(*outputs.shape))
        if self.words == [SENTENCE_MARK] or not has_outputs:
            return None
        try:
            settings = Settings(
                cbow=header.model == fields.CBOW,
                noise_power=header.noise_power,
                optimizer=header.optimizer,
                subwords=ngrams.lengths if ngrams else None,
                buckets=ngrams.buckets if ngrams else Settings.buckets,
                **{name: getattr(header, name) for name in fields.SETTINGS},
            )
        except SettingsError as error:
            raise W2VError(f"{self._file.name} is a damaged fastText model: {error}") from None
        assert self.counts is not None
        is_word = np.array([word != SENTENCE_MARK for word in self.words])
        rows = np.flatnonzero(is_word)
        words = self.take(rows.tolist())
        vocabulary = Vocabulary(words.words, self.counts[rows], int(self.counts[~is_word].sum()))
        outputs = self._file.take(outputs, rows)
        if header.has_shifted_outputs:
            outputs -= output_shift(self, settings.score_offset)
        matrices, offset = (words.matrix, outputs, None), settings.score_offset
        return Model(vocabulary, settings, *matrices, offset, subwords=self.subwords)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vectors, (self.words, self.matrix, self.counts, self.subwords, self.name)
