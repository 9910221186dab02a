"""Finds the nearest rows to queries, by batched matrix products in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.top_k import SLAB_SCORES, Ranking, TopK
from w2vcli.basics.arrays import Floats, row_slices
from w2vcli.basics.csr import CSR, Prefixes
from w2vcli.model.vectors import Vectors, normalize

BATCH_SCORES = 1 << 23
BATCH_QUERIES = 512


def ranking(words: list[str], scores: Floats, count: int, barred: Sequence[int]) -> Ranking:
    """Returns one query's best words, without those in the `barred` rows."""
    scores[list(barred)] = -np.inf
    return TopK.among(1, len(scores), count).add(scores[None]).rankings(words)[0]


def near_vector(vectors: Vectors, query: Floats, count: int, barred: Iterable[str] = ()) -> Ranking:
    """Returns the words nearest to a vector by cosine, without the barred ones."""
    [scores] = vectors.cosines(normalize(query[None].copy()))
    return ranking(vectors.words, scores, count, vectors.rows_among(barred))


def near_each(
    vectors: Vectors, asked: Vectors, count: int, excluded: Iterable[str] = ()
) -> Iterator[Ranking]:
    """Yields the nearest other words for each word in `asked`, without the `excluded` words."""
    allowed = np.ones(len(vectors), bool)
    allowed[vectors.rows_among(excluded)] = False
    count = min(count, len(vectors))
    for batch in row_slices(len(asked), max(count, BATCH_SCORES // BATCH_QUERIES), BATCH_SCORES):
        query = asked.unit(batch)
        own = np.array([vectors.index.get(word, UNKNOWN) for word in asked.words[batch]], np.uint32)
        barred = Prefixes.of(CSR(np.arange(len(own) + 1), own))
        top_k = TopK(barred, allowed, count)
        for part in row_slices(len(vectors), len(query), SLAB_SCORES):
            top_k.add(vectors.cosines(query, part), part.start)
        yield from top_k.rankings(vectors.words)


def near_sum(unit: Vectors, plus: Sequence[int], minus: Sequence[int], count: int) -> Ranking:
    """Returns the words nearest to a sum of unit rows, without the words in the sum."""
    query = unit.matrix[list(plus)].sum(axis=0) - unit.matrix[list(minus)].sum(axis=0)
    scores = unit.matrix @ normalize(query[None])[0]
    return ranking(unit.words, scores, count, [*plus, *minus])
