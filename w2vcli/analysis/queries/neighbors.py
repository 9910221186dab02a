"""Finds the nearest neighbours of queries by cosine, in bounded memory."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.top_k import Ranking, TopK, as_rankings, in_order
from w2vcli.basics.arrays import Flags, Floats, Ids, row_slices
from w2vcli.basics.csr import Prefixes
from w2vcli.basics.parallel import ordered_map, thread_count
from w2vcli.model.nearest import Queries
from w2vcli.model.vectors import Vectors, normalize, on_second_side

BATCH_SCORES = 1 << 20
BATCH_QUERIES = 256
# Each thread searches this many values of the matrix at a time. For a smaller part, starting a
# thread would take longer than it saves.
PART_CELLS = 1 << 24
# These are `Queries.kinds` and `Queries.own` for a single query vector. The query uses mask 0 of
# the allowed rows, and has no row of its own to exclude.
FIRST_KIND, NO_OWN_ROW = np.zeros(1, np.uint8), np.array([UNKNOWN], np.uint32)


def ranking(vectors: Vectors, scores: Floats, count: int, barred: Sequence[int]) -> Ranking:
    """Returns the `count` words with the highest scores, except `barred` rows and untrained words.

    `scores` has one score for each word of `vectors`. If `scores` is shorter than the vocabulary,
    only the words that have a score are ranked.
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
    threads: int | None = 1,
) -> Ranking:
    """Returns the `count` words nearest to a vector, with their cosines.

    Args:
        vectors: The candidate neighbours. Untrained words are never returned.
        query: The vector, which may have any length.
        count: How many neighbours to return.
        barred: Words that must not be returned.
        second_side: For a bipartite graph, True returns only nodes of the second side, and False
            only nodes of the first side. None allows both sides. The first side has the sources of
            the training edges, and the second side has their targets.
        threads: How many threads search, or None for the default number.
    """
    allowed = _allowed(vectors, vectors.rows_among(barred))
    if second_side is not None:
        allowed &= vectors.on_second_side == second_side
    queries = Queries(normalize(query[None].copy()), allowed[None], FIRST_KIND, NO_OWN_ROW)
    vectors.searchable.expect(1)
    parts = list(row_slices(len(vectors), vectors.size, PART_CELLS)) or [slice(0, 0)]
    search = partial(vectors.searchable.best, queries, count)
    found = ordered_map(search, parts, thread_count(threads) if parts[1:] else 1)
    rows, cosines = in_order(*(np.concatenate(some, axis=1) for some in zip(*found, strict=True)))
    return as_rankings(vectors.words, rows[:, :count], cosines[:, :count])[0]


def near_each(
    vectors: Vectors,
    asked: Vectors,
    count: int,
    excluded: Iterable[str] = (),
    own_side: bool = False,
    threads: int = 1,
) -> Iterator[Ranking]:
    """Yields the `count` nearest neighbours of each word in `asked`, with their cosines.

    Args:
        vectors: The candidate neighbours. Untrained words are never returned.
        asked: The query words with their vectors. A word is never its own neighbour, and an
            untrained word gets an empty list.
        count: How many neighbours to return for each word.
        excluded: Words that must not be returned.
        own_side: In a bipartite graph, return only nodes on the same side as the query node.
        threads: How many threads search.
    """
    sides = vectors.sides if own_side else None
    allowed = _allowed(vectors, vectors.rows_among(excluded))[None]
    if sides:
        allowed = allowed & [~vectors.on_second_side, vectors.on_second_side]
    searchable, index, count = vectors.searchable, vectors.index, min(count, len(vectors))
    searchable.expect(len(asked))

    def queries_of(batch: slice) -> Queries:
        words = asked.words[batch]
        own = np.array([index.get(word, UNKNOWN) for word in words], np.uint32)
        return Queries(asked.unit(batch), allowed, on_second_side(sides, words).view(np.uint8), own)

    def search(queries: Queries) -> tuple[Ids, Floats]:
        rows, cosines = in_order(*searchable.best(queries, count, slice(0, len(vectors))))
        rows[~queries.vectors.any(axis=1)] = UNKNOWN
        return rows, cosines

    batches = row_slices(len(asked), max(count, BATCH_SCORES // BATCH_QUERIES), BATCH_SCORES)
    for rows, cosines in ordered_map(search, map(queries_of, batches), threads):
        yield from as_rankings(vectors.words, rows, cosines)


def near_sum(unit: Vectors, plus: Sequence[int], minus: Sequence[int], count: int) -> Ranking:
    """Returns the `count` words nearest to the sum of the rows `plus` minus the rows `minus`.

    The rows of `unit` must have length 1. The words in the sum are not returned.
    """
    query = unit.matrix[list(plus)].sum(axis=0) - unit.matrix[list(minus)].sum(axis=0)
    scores = unit.matrix @ normalize(query[None])[0]
    return ranking(unit, scores, count, [*plus, *minus])
