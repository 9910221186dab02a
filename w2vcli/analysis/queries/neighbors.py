"""Finds the nearest rows to queries, by blocked matrix products in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from w2vcli.basics.arrays import Floats, Ints, row_blocks
from w2vcli.model.vectors import Vectors, normalize

Ranking = list[tuple[str, float]]

BLOCK_SCORES = 1 << 23
BLOCK_QUERIES = 512
GROUP = 64


def best(scores: Floats, count: int) -> tuple[Ints, Floats]:
    """Returns the columns and values of each row's top scores, the best first. Ties go left."""
    columns = np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
    groups = scores.shape[1] // GROUP
    if groups > 2 * count:
        # The best scores lie in the groups with the best maxima, which are far cheaper to find.
        maxima = scores[:, : groups * GROUP].reshape(len(scores), GROUP, groups).max(axis=1)
        top_groups = np.argpartition(maxima, -count, axis=1)[:, -count:]
        members = (top_groups[:, None, :] + groups * np.arange(GROUP)[:, None]).reshape(
            len(scores), -1
        )
        columns = np.hstack([members, columns[:, groups * GROUP :]])
        scores = np.take_along_axis(scores, columns, 1)
    if scores.shape[1] > count:
        top = np.argpartition(scores, -count, axis=1)[:, -count:]
        columns, scores = np.take_along_axis(columns, top, 1), np.take_along_axis(scores, top, 1)
    order = np.lexsort((columns, -scores))
    return np.take_along_axis(columns, order, 1), np.take_along_axis(scores, order, 1)


def ranking(words: list[str], scores: Floats, count: int, barred: Sequence[int]) -> Ranking:
    """Returns one query's best words, without those in the `barred` rows."""
    scores[list(barred)] = -np.inf
    [rows], [values] = best(scores[None], count)
    return _named(words, rows, values)


def near_vector(vectors: Vectors, query: Floats, count: int, barred: Iterable[str] = ()) -> Ranking:
    """Returns the words nearest to a vector by cosine, without the barred ones."""
    [scores] = vectors.cosines(normalize(query[None].copy()))
    return ranking(vectors.words, scores, count, vectors.rows_among(barred))


def near_each(vectors: Vectors, asked: Vectors, count: int) -> Iterator[Ranking]:
    """Yields the nearest other words for each word in `asked`."""
    count = min(count, len(vectors))
    for block in row_blocks(len(asked), max(count, BLOCK_SCORES // BLOCK_QUERIES), BLOCK_SCORES):
        query = asked.unit(block)
        place = np.array([vectors.index.get(word, -1) for word in asked.words[block]])
        found, values = np.empty((len(query), 0), np.int64), np.empty((len(query), 0), np.float32)
        for part in row_blocks(len(vectors), len(query), BLOCK_SCORES):
            scores = vectors.cosines(query, part)
            own = np.flatnonzero((part.start <= place) & (place < part.stop))
            scores[own, place[own] - part.start] = -np.inf
            columns, scores = best(scores, count)
            kept, values = best(np.hstack([values, scores]), count)
            found = np.take_along_axis(np.hstack([found, columns + part.start]), kept, 1)
        for columns, scores in zip(found, values, strict=True):
            yield _named(vectors.words, columns, scores)


def near_sum(unit: Vectors, plus: Sequence[int], minus: Sequence[int], count: int) -> Ranking:
    """Returns the words nearest to a sum of unit rows, without the words in the sum."""
    query = unit.matrix[list(plus)].sum(axis=0) - unit.matrix[list(minus)].sum(axis=0)
    scores = unit.matrix @ normalize(query[None])[0]
    return ranking(unit.words, scores, count, [*plus, *minus])


def _named(words: list[str], rows: Ints, scores: Floats) -> Ranking:
    pairs = zip(rows.tolist(), scores.tolist(), strict=True)
    return [(words[row], score) for row, score in pairs if score > -np.inf]
