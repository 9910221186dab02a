"""Finds the nearest rows to queries, by batched matrix products in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.top_k import SLAB_SCORES, Ranking, TopK, across_sides
from w2vcli.basics.arrays import Flags, Floats, row_slices
from w2vcli.basics.csr import Prefixes
from w2vcli.model.vectors import Vectors, normalize, on_second_side

BATCH_SCORES = 1 << 23
BATCH_QUERIES = 512


def ranking(vectors: Vectors, scores: Floats, count: int, barred: Sequence[int]) -> Ranking:
    """Returns one query's best words, without the `barred` rows and the untrained words.

    The `scores` may be those of only the first words.
    """
    allowed = _allowed(vectors, barred)[: len(scores)]
    return TopK(Prefixes.empty(1), allowed, count).add(scores[None]).rankings(vectors.words)[0]


def _allowed(vectors: Vectors, barred: Sequence[int]) -> Flags:
    allowed = np.ones(len(vectors), bool)
    allowed[list(barred)] = allowed[vectors.untrained] = False
    return allowed


def near_vector(
    vectors: Vectors,
    query: Floats,
    count: int,
    barred: Iterable[str] = (),
    second_side: bool | None = None,
) -> Ranking:
    """Returns the words nearest to a vector by cosine, without the barred ones.

    If `second_side` is given, the answers come from only that side of a bipartite graph.
    """
    [scores] = vectors.cosines(normalize(query[None].copy()))
    if second_side is not None:
        scores[vectors.on_second_side != second_side] = -np.inf
    return ranking(vectors, scores, count, vectors.rows_among(barred))


def near_each(
    vectors: Vectors,
    asked: Vectors,
    count: int,
    excluded: Iterable[str] = (),
    own_side: bool = False,
) -> Iterator[Ranking]:
    """Yields the nearest other words for each word in `asked`, without the `excluded` words.

    With `own_side`, a node of a bipartite graph is answered from only its own side. An untrained
    word has no neighbours.
    """
    allowed = _allowed(vectors, vectors.rows_among(excluded))
    count = min(count, len(vectors))
    for batch in row_slices(len(asked), max(count, BATCH_SCORES // BATCH_QUERIES), BATCH_SCORES):
        query = asked.unit(batch)
        own = np.array([vectors.index.get(word, UNKNOWN) for word in asked.words[batch]], np.uint32)
        top_k = TopK(Prefixes.of_each(own), allowed, count)
        sides = on_second_side(vectors.sides, asked.words[batch])
        for part in row_slices(len(vectors), len(query), SLAB_SCORES):
            scores = vectors.cosines(query, part)
            if own_side and vectors.sides:
                scores = across_sides(scores, ~sides, vectors.on_second_side[part])
            top_k.add(scores, part.start)
        for row, found in zip(query, top_k.rankings(vectors.words), strict=True):
            yield found if row.any() else []


def near_sum(unit: Vectors, plus: Sequence[int], minus: Sequence[int], count: int) -> Ranking:
    """Returns the words nearest to a sum of unit rows, without the words in the sum."""
    query = unit.matrix[list(plus)].sum(axis=0) - unit.matrix[list(minus)].sum(axis=0)
    scores = unit.matrix @ normalize(query[None])[0]
    return ranking(unit, scores, count, [*plus, *minus])
