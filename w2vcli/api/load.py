"""Gets vectors from a file, from arrays or from gensim."""

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from w2vcli.api.arguments import Path
from w2vcli.api.model import TrainedModel
from w2vcli.api.vectors import WordVectors, no_model, unwrap
from w2vcli.errors import W2VError
from w2vcli.formats import load as files
from w2vcli.formats.fasttext.vectors import FastTextVectors
from w2vcli.formats.load import Loaded
from w2vcli.model import Model
from w2vcli.reading import UTF8, Decoding
from w2vcli.vectors import Vectors, nonfinite_rows
from w2vcli.vocab import Word, as_word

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
    loaded = files.load(os.fspath(source), decoding, inputs_only=not whole, mapped=True)
    return loaded if whole else Loaded(loaded.format, loaded.vectors)


def wrap(loaded: Loaded) -> WordVectors:
    """Returns the object that a caller gets for these contents."""
    if loaded.model:
        return TrainedModel(loaded.model, loaded.vectors.name)
    return WordVectors(loaded.vectors)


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


def load_model(path: Path, need: str = "this") -> TrainedModel:
    model, vectors = require_model(contents_of(path, whole=True), need)
    return TrainedModel(model, vectors.name)


def from_arrays(
    words: Iterable[Word], matrix: ArrayLike, counts: ArrayLike | None = None
) -> WordVectors:
    """Returns vectors with a copy of this matrix, which has a row for each word."""
    vectors = Vectors(list(map(as_word, words)), np.array(matrix, np.float32))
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
    counts = keyed.expandos.get("count")
    # Where a file has no counts, gensim makes them up, counting down.
    if np.array_equal(counts, np.arange(len(keyed), 0, -1)):
        counts = None
    return from_arrays(keyed.index_to_key, keyed.vectors, counts)
