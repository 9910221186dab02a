"""Gets vectors from a file, from arrays or from gensim."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from w2vcli.analysis.queries.neighbors import Ranking
from w2vcli.api.objects.predictions import Prediction
from w2vcli.api.objects.trained_model import Estimate, Paraphrases, TrainedModel
from w2vcli.api.objects.word_vectors import WordVectors, no_model, unwrap
from w2vcli.api.shared.arguments import Path, one_or_many
from w2vcli.config import checks, limits
from w2vcli.config.reading import UTF8, Decoding
from w2vcli.errors import W2VError, WrongKind
from w2vcli.formats import load as files
from w2vcli.formats.fasttext.mapped import FastTextVectors
from w2vcli.formats.load import Loaded
from w2vcli.formats.save import Output
from w2vcli.model.model import Model
from w2vcli.model.subwords.ngrams import Ngrams
from w2vcli.model.subwords.rows import BucketSubwords
from w2vcli.model.vectors import Vectors, nonfinite_rows
from w2vcli.model.vocabulary import Word, as_word

VectorsOrPath: TypeAlias = WordVectors | Path


def load(
    path: Path, *, encoding: str = "utf-8", errors: str = "strict", vectors_only: bool = False
) -> WordVectors:
    """Opens any file that w2v reads. A .w2v gives a TrainedModel, which is mapped and not copied.

    `vectors_only` leaves out the rest of a model, which saves memory if it cannot be mapped.
    """
    return wrap(contents_of(os.fspath(path), Decoding(encoding, errors), whole=not vectors_only))


def contents_of(source: VectorsOrPath, decoding: Decoding = UTF8, *, whole: bool = False) -> Loaded:
    """Returns what an object or a file holds. A file's model is read only if `whole` is set."""
    if isinstance(source, WordVectors):
        return unwrap(source)
    if not isinstance(source, str | os.PathLike):
        raise WrongKind("vectors are a path, or come from load, train or from_gensim", source)
    loaded = files.load(os.fspath(source), decoding, inputs_only=not whole, mapped=True)
    return loaded if whole else Loaded(loaded.format, loaded.vectors)


def wrap(loaded: Loaded) -> WordVectors:
    """Returns the object that a caller gets for these contents."""
    if loaded.model:
        return TrainedModel(loaded.model, loaded.vectors.name)
    if isinstance(loaded.vectors, FastTextVectors):
        return FastTextFile(loaded.vectors)
    return WordVectors(loaded.vectors)


class FastTextFile(WordVectors):
    """The vectors of a fastText file. Its model takes far more memory, so it is read on demand."""

    @cached_property
    def _trained(self) -> TrainedModel | None:
        model = with_model(unwrap(self)).model
        return TrainedModel(model, self._vectors.name) if model else None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_trained": self._trained}

    def predict(self, *history: Any, **options: Any) -> Ranking:
        return self._require_model("predict").predict(*history, **options)

    def prediction_table(self, *corpus: Any, **options: Any) -> Iterator[Prediction]:
        return self._require_model("predict").prediction_table(*corpus, **options)

    def estimate(self, *words: Any, **options: Any) -> Estimate:
        return self._require_model("estimate").estimate(*words, **options)

    def paraphrase(self, *words: Any, **options: Any) -> Paraphrases:
        return self._require_model("paraphrase").paraphrase(*words, **options)

    def _contents_for(self, output: Output) -> Loaded:
        needs_model = output.traits.whole_model or output.traits.with_model
        return unwrap((self._trained or self) if needs_model else self)

    def _require_model(self, need: str) -> TrainedModel:
        if self._trained is None:
            raise no_model(self._vectors, need)
        return self._trained


def with_model(loaded: Loaded) -> Loaded:
    """Adds the model of a fastText file. Opening leaves it out, as it takes far more memory."""
    if isinstance(loaded.vectors, FastTextVectors) and (model := loaded.vectors.as_model()):
        return Loaded(loaded.format, model.vectors().changed(name=loaded.vectors.name), model)
    return loaded


def require_model(loaded: Loaded, need: str = "this") -> tuple[Model, Vectors]:
    """Returns the model and its vectors. For plain vectors, the error names the `need`."""
    loaded = with_model(loaded)
    if not loaded.model:
        raise no_model(loaded.vectors, need)
    return loaded.model, loaded.vectors


def load_model(path: Path, need: str = "this", decoding: Decoding = UTF8) -> TrainedModel:
    model, vectors = require_model(contents_of(path, decoding, whole=True), need)
    return TrainedModel(model, vectors.name)


def from_arrays(
    words: Iterable[Word], matrix: ArrayLike, counts: ArrayLike | None = None
) -> WordVectors:
    """Returns vectors with a copy of this matrix, which has a row for each word."""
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
    return WordVectors(vectors, "these vectors")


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
    plain = unwrap(from_arrays(words, keyed.vectors[rows], counts)).vectors
    if getattr(keyed, "bucket", 0) and keyed.max_n >= keyed.min_n:
        longest = checks.whole("max_n", keyed.max_n, 1, limits.LONGEST_NGRAM)
        ngrams = Ngrams(max(keyed.min_n, 1), longest, keyed.bucket)
        table = np.arange(keyed.bucket, dtype=np.uint32), np.array(keyed.vectors_ngrams, np.float32)
        plain.subwords = BucketSubwords(ngrams, plain.words, table)
    return WordVectors(plain)
