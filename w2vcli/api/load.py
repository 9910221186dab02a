"""Gets vectors from a file, from arrays or from gensim."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from w2vcli.analysis.top_k import Ranking
from w2vcli.api.objects.trained_model import TrainedModel
from w2vcli.api.objects.word_vectors import WordVectors, unwrap
from w2vcli.api.shared.arguments import Path, documented, one_or_many
from w2vcli.config import checks, limits
from w2vcli.config.reading import UTF8, Decoding
from w2vcli.errors import W2VError, WrongKind
from w2vcli.formats import load as files
from w2vcli.formats.fasttext.mapped import FastTextVectors
from w2vcli.model.subwords.ngrams import Ngrams
from w2vcli.model.subwords.rows import BucketSubwords
from w2vcli.model.vectors import Vectors, nonfinite_rows
from w2vcli.model.vocabulary import Word, as_word

VectorsOrPath: TypeAlias = WordVectors | Path


@documented()
def load(
    path: Path, *, encoding: str = "utf-8", errors: str = "strict", vectors_only: bool = False
) -> WordVectors:
    """Opens any file that w2v reads. A .w2v gives a TrainedModel, which is mapped and not copied.

    Args:
        path: The file. Its content tells its format.
        encoding: The encoding of its words.
        vectors_only: Leave out the rest of a model, which saves memory if it cannot be mapped.
    """
    return wrap(vectors_of(path, Decoding(encoding, errors), whole=not vectors_only, converts=True))


def vectors_of(
    source: VectorsOrPath, decoding: Decoding = UTF8, *, whole: bool = False, converts: bool = False
) -> Vectors:
    """Returns the vectors of an object or a file. A file's model is read only if `whole` is set.

    A file is taken to be UTF-8, unless the caller `converts` it from the `decoding`.
    """
    if isinstance(source, WordVectors):
        return unwrap(source)
    if not isinstance(source, str | os.PathLike):
        raise WrongKind("vectors are a path, or come from load, train or from_gensim", source)
    decoding = decoding if converts and not decoding.is_utf8 else decoding.for_own_files
    return files.load(os.fspath(source), decoding, inputs_only=not whole, mapped=True)


def model_of(source: VectorsOrPath, need: str = "this", decoding: Decoding = UTF8) -> TrainedModel:
    """Returns a whole model. For plain vectors, the error names the `need`."""
    return TrainedModel(vectors_of(source, decoding, whole=True), need=need)


def wrap(vectors: Vectors) -> WordVectors:
    """Returns the object that a caller gets for these vectors."""
    if vectors.model:
        return TrainedModel(vectors)
    return (FastTextFile if isinstance(vectors, FastTextVectors) else WordVectors)(vectors)


class FastTextFile(WordVectors):
    """The vectors of a fastText file. Its model takes far more memory, so it is read on demand."""

    @cached_property
    def _trained(self) -> TrainedModel:
        return TrainedModel(self._whole)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_whole": self._whole}

    def predict(self, *history: Any, **options: Any) -> Ranking:
        return self._trained.predict(*history, **options)

    def __getattr__(self, name: str) -> Any:
        if name not in ("prediction_table", "link_predictor", "estimate", "paraphrase"):
            raise AttributeError(name)
        return getattr(self._trained, name)


def from_arrays(
    words: Iterable[Word], matrix: ArrayLike, counts: ArrayLike | None = None
) -> WordVectors:
    """Returns vectors that are made from arrays.

    Args:
        words: The words, which must differ.
        matrix: A row for each word. It is copied.
        counts: How often each word occurs, if that is known.
    """
    listed = words if isinstance(words, str) else one_or_many(words)
    vectors = Vectors(list(map(as_word, listed)), np.array(matrix, np.float32))
    if vectors.matrix.ndim != 2 or len(vectors.matrix) != len(vectors) or not vectors.matrix.size:
        raise W2VError(
            f"{len(vectors):,} words need a row each, and the matrix has the shape "
            f"{vectors.matrix.shape}"
        )
    if counts is not None:
        vectors.counts = np.array(counts, np.int64)
        if vectors.counts.shape != (len(vectors),) or vectors.counts.min() < 0:
            raise W2VError(f"{len(vectors):,} words need a count each, of 0 or more")
    unfit = [row for row, word in enumerate(vectors.words) if not word or {"\n", "\0"} & set(word)]
    for flaw, rows in (
        ("is empty, or holds a line feed or a NUL", unfit),
        ("occurs twice", vectors.duplicate_rows()),
        ("has NaN or infinity in its vector", nonfinite_rows(vectors.matrix).tolist()),
    ):
        if rows:
            raise W2VError(f"row {rows[0] + 1}: the word {vectors.words[rows[0]]!r} {flaw}")
    return WordVectors(vectors.changed(name="these vectors"))


def from_gensim(vectors: Any) -> WordVectors:
    """Returns a copy of gensim's KeyedVectors, or of the vectors of a gensim model."""
    keyed = getattr(vectors, "wv", vectors)
    if not hasattr(keyed, "expandos"):
        raise WrongKind("from_gensim takes gensim's KeyedVectors, or one of its models", vectors)
    # Rows that gensim has set aside for later vectors have no key.
    rows = [row for row, key in enumerate(keyed.index_to_key) if key is not None]
    counts = keyed.expandos.get("count", ())
    # Added vectors have no counts. And where a file has none, gensim makes them up, counting down.
    if len(counts) != len(keyed) or np.array_equal(counts, np.arange(len(keyed), 0, -1)):
        counts = None
    words = [keyed.index_to_key[row] for row in rows]
    counts = None if counts is None else counts[rows]
    plain = unwrap(from_arrays(words, keyed.vectors[rows], counts))
    if getattr(keyed, "bucket", 0) and keyed.max_n >= keyed.min_n:
        longest = checks.whole("max_n", keyed.max_n, 1, limits.LONGEST_NGRAM)
        ngrams = Ngrams(max(keyed.min_n, 1), longest, keyed.bucket)
        table = np.arange(keyed.bucket, dtype=np.uint32), np.array(keyed.vectors_ngrams, np.float32)
        plain.subwords = BucketSubwords(ngrams, plain.words, table)
    return WordVectors(plain)
