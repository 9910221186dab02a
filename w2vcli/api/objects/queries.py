"""Turns a query (a word, a vector, or a list of words and vectors) into a single vector."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from w2vcli._native.query.nearest import cosine
from w2vcli.analysis import lookup
from w2vcli.api.shared.arguments import one_or_many
from w2vcli.basics.arrays import Floats
from w2vcli.errors import W2VError
from w2vcli.model.vectors import Vectors, normalize
from w2vcli.model.vocabulary import Word

Query: TypeAlias = Word | Floats | Iterable[Word | Floats]


def unit_sum(
    vectors: Vectors, plus: list[Query | None], minus: list[Query | None]
) -> tuple[Floats, list[str]]:
    """Adds up the `plus` queries and subtracts the `minus` queries. None is skipped.

    A word's vector is scaled to length 1 first. A vector that the caller gave keeps its length.

    Returns:
        The sum, and a list of the queries' words, each spelled as it is in the vocabulary.

    Raises:
        UnknownWord: A word has no vector, or is untrained.
        W2VError: There is nothing to add, a given vector is invalid, or the sum is zero.
    """
    total = np.zeros(vectors.size, np.float32)
    words: list[str] = []
    terms = 0
    for sign, query in [(1, query) for query in plus] + [(-1, query) for query in minus]:
        if query is None:
            continue
        found, given = _parts(vectors, query)
        total += sign * np.vstack([normalize(found.matrix.copy()), *given]).sum(axis=0)
        words += found.words
        terms += len(found) + len(given)
    if not terms:
        raise W2VError("the query is empty: give a word, a list of words, or a vector")
    if not total.any():
        raise W2VError(
            "the query vector is all zeros, so it has no neighbours; this happens, for example, "
            "with the vector of a text that has no known word"
        )
    return total, words


def similarity_of(vectors: Vectors, a: Query, b: Query) -> float:
    """Implements `WordVectors.similarity`: the cosine of the two queries' mean vectors."""
    # Fast path for the usual case: two trained words that match the vocabulary exactly.
    if type(a) is str and type(b) is str and a in vectors.index and b in vectors.index:
        found = cosine(vectors.vector(vectors.index[a]), vectors.vector(vectors.index[b]))
        if found is not None:
            return found
    return cosine(_mean(vectors, a), _mean(vectors, b)) or 0.0


def _mean(vectors: Vectors, query: Query) -> Floats:
    found, given = _parts(vectors, query)
    if not len(rows := np.vstack([found.matrix, *given])):
        raise W2VError("the query is empty: give a word, a list of words, or a vector")
    mean: Floats = rows.mean(axis=0)
    return mean


def _parts(vectors: Vectors, query: Any) -> tuple[Vectors, list[Floats]]:
    """Splits a query into the looked-up vectors of its words, and the arrays that it holds."""
    is_one = _is_vector(query) or isinstance(query, str) or not isinstance(query, Iterable)
    parts: list[Any] = [query] if is_one else one_or_many(query)
    given = [part for part in parts if _is_vector(part)]
    if any(part.shape != (vectors.size,) or not np.isfinite(part).all() for part in given):
        raise W2VError(f"a vector to search with must be {vectors.size} finite numbers")
    words = [part for part in parts if not _is_vector(part)]
    return lookup.query_vectors(vectors, words), [part.astype(np.float32) for part in given]


def _is_vector(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "fiu"
