"""Gets vectors from a file, from arrays or from gensim."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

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
    """Loads vectors or a model from a file in any supported format.

    A .w2v model is memory-mapped, so processes that load the same file share its memory.

    Args:
        path: The file. Its format is detected from its content, not from its suffix.
        encoding: The encoding of the words in the file.
        vectors_only: If True, load only the word vectors of a model. This saves memory if the file
            cannot be memory-mapped, for example because it is compressed.

    Returns:
        A `TrainedModel` for a complete .w2v model, unless `vectors_only` is True. Otherwise a
        `WordVectors`.

    Raises:
        SettingsError: `path` is not a path, or `encoding` or `errors` is invalid.
        FileNotFoundError: The file does not exist.
        OSError: The operating system cannot open the file for another reason.
        W2VError: The file is malformed, or a vector holds NaN or infinity.
    """
    return wrap(vectors_of(path, Decoding(encoding, errors), whole=not vectors_only, converts=True))


def vectors_of(
    source: VectorsOrPath, decoding: Decoding = UTF8, *, whole: bool = False, converts: bool = False
) -> Vectors:
    """Returns the internal `Vectors` of a public object, or loads them from a path.

    Args:
        source: A `WordVectors`, or a file's path.
        decoding: How to decode the file's words. Its encoding is used only if `converts` is set.
        whole: Whether to load the file's model too, if the file has one.
        converts: Whether to convert the words from the encoding of `decoding`. If False, the file
            is read as UTF-8, because the caller's encoding is meant for a corpus or word list.

    Raises:
        WrongKind: `source` is neither a `WordVectors` nor a path.
        OSError: The file cannot be opened.
        W2VError: The file is malformed.
    """
    if isinstance(source, WordVectors):
        return unwrap(source)
    if not isinstance(source, str | os.PathLike):
        raise WrongKind(
            "vectors must be a path, or the result of load, train or from_gensim", source
        )
    decoding = decoding if converts and not decoding.is_utf8 else decoding.for_own_files
    return files.load(os.fspath(source), decoding, inputs_only=not whole, mapped=True)


def model_of(source: VectorsOrPath, need: str = "this", decoding: Decoding = UTF8) -> TrainedModel:
    """Returns the complete model of a public object or a file.

    Raises:
        W2VError: The source is plain vectors. The message names `need`, the operation that needs a
            model.
    """
    return TrainedModel(vectors_of(source, decoding, whole=True), need=need)


def wrap(vectors: Vectors) -> WordVectors:
    """Wraps internal vectors in the public class that suits them, such as `TrainedModel`."""
    if vectors.model:
        return TrainedModel(vectors)
    return (FastTextFile if isinstance(vectors, FastTextVectors) else WordVectors)(vectors)


class FastTextFile(WordVectors):
    """The vectors of a fastText .bin file.

    It also has the methods `predict`, `prediction_table`, `link_predictor`, `estimate` and
    `paraphrase` of `TrainedModel`. The complete model takes far more memory than the vectors, so it
    is loaded only when one of these methods is first used.
    """

    @cached_property
    def _trained(self) -> TrainedModel:
        return TrainedModel(self._whole)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_whole": self._whole}

    def predict(self, *history: Any, **options: Any) -> Ranking:
        """Predicts the words that are most likely to follow a history.

        Args:
            history: The words so far, oldest first: as one list, or as one argument each.
            options: The keywords of `TrainedModel.predict`.

        Returns:
            A list of (word, probability) pairs, the most likely first.

        Raises:
            W2VError: The file's model cannot be loaded, or `TrainedModel.predict` refuses the
                query.
        """
        return self._trained.predict(*history, **options)

    def __getattr__(self, name: str) -> Any:
        if name not in ("prediction_table", "link_predictor", "estimate", "paraphrase"):
            raise AttributeError(name)
        return getattr(self._trained, name)


def from_arrays(
    words: Iterable[Word], matrix: ArrayLike, counts: ArrayLike | None = None
) -> WordVectors:
    """Creates word vectors from a list of words and a matrix.

    Args:
        words: The words, without duplicates.
        matrix: A two-dimensional array with one row per word. It is copied, as float32.
        counts: How often each word occurs in the corpus, if that is known.

    Returns:
        A `WordVectors` with the words in the given order.

    Raises:
        W2VError: `matrix` or `counts` is not numeric or does not have one entry per word, the rows
            differ in length, a count is negative, a vector holds NaN or infinity, or a word is
            empty, is repeated, or holds a line feed or NUL.
    """
    listed = words if isinstance(words, str) else one_or_many(words)
    names = list(map(as_word, listed))
    rule = "`matrix` must hold only numbers, in rows of the same length"
    vectors = Vectors(names, _as_array(matrix, np.float32, rule))
    if vectors.matrix.ndim != 2 or len(vectors.matrix) != len(vectors) or not vectors.matrix.size:
        raise W2VError(
            f"{len(vectors):,} words need a row each, and the matrix has the shape "
            f"{vectors.matrix.shape}"
        )
    if counts is not None:
        vectors.counts = _as_array(counts, np.int64, "`counts` must be a list of whole numbers")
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


def _as_array(values: ArrayLike, dtype: DTypeLike, rule: str) -> NDArray[Any]:
    """Copies `values` to an array. If NumPy cannot, raises a W2VError that starts with `rule`."""
    try:
        return np.array(values, dtype)
    except (OverflowError, TypeError, ValueError) as error:
        raise W2VError(f"{rule}: {error}") from error


def from_gensim(vectors: Any) -> WordVectors:
    """Copies word vectors from gensim.

    Args:
        vectors: A gensim `KeyedVectors`, or a model that has one, such as `Word2Vec` or `FastText`.

    Returns:
        A `WordVectors` with the words, the vectors, and the counts if gensim has real ones. The
        character n-grams of a `FastText` model are copied too.

    Raises:
        SettingsError: `vectors` is not such a gensim object.
        W2VError: A word or a vector is invalid, by the rules of `from_arrays`.
    """
    keyed = getattr(vectors, "wv", vectors)
    if not hasattr(keyed, "expandos"):
        raise WrongKind("from_gensim takes gensim's KeyedVectors, or one of its models", vectors)
    # Rows that gensim has preallocated for later vectors have no key.
    rows = [row for row, key in enumerate(keyed.index_to_key) if key is not None]
    counts = keyed.expandos.get("count", ())
    # Drop counts that are incomplete or invented. Vectors from add_vectors() have no counts, and
    # for a file without counts gensim fills in n, n - 1, ..., 1.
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
