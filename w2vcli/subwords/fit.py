"""Fits the n-grams' rows to finished vectors, by ridge regression. docs/subwords.md says why.

With B the words' buckets, k their numbers and D the buckets' weights, the rows are D Bᵀ x, where
(B D Bᵀ + RIDGE k²) x = k u for the words' unit vectors u. Conjugate gradients solve that."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from w2vcli._native.words import release_free_memory
from w2vcli.arrays import Floats, Ids, row_blocks
from w2vcli.parallel import ordered_map
from w2vcli.subwords.groups import Sharing

RIDGE = 0.003
POWER = -0.75  # a bucket weighs its number of words to this power: rare n-grams say more
STEPS = 6  # more would put hidden words no nearer to their places
STRIP = 16  # columns are independent, and so few of them stay in the cache


def fit(sharing: Sharing, matrix: Floats, threads: int) -> tuple[Ids, Floats]:
    """The buckets in use, and rows whose mean over a word's n-grams is near its direction."""
    release_free_memory()
    groups, counts = sharing.words_of_groups, np.maximum(sharing.ngrams, 1)
    weights = _column(groups.lengths**POWER)
    group_weights = weights * _column(sharing.group_buckets)
    alone = _column(sharing.private + RIDGE * counts**2)
    diagonal = sharing.groups_of_words.add_rows(group_weights, alone.copy())
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64))[sharing.rows]
    # At the usual length, and not at 1, so that an unseen word weighs about as much as the others.
    scales = _column(counts * np.median(lengths) / np.where(lengths > 0, lengths, 1))
    rows = np.empty((len(sharing.buckets), matrix.shape[1]), np.float32)

    def sums(x: Floats) -> Floats:
        return groups.add_rows(x, np.zeros((len(groups), x.shape[1]), np.float32))

    def product(x: Floats) -> Floats:
        weighted = sums(x)
        weighted *= group_weights
        return sharing.groups_of_words.add_rows(weighted, alone * x)

    def solve(start: int) -> None:
        strip = slice(start, start + STRIP)
        x = _conjugate_gradients(product, scales * matrix[sharing.rows, strip], diagonal)
        x = np.concatenate([x, weights * sums(x)])
        for block in row_blocks(len(rows), STRIP):
            rows[block, strip] = x.take(sharing.owners[block], axis=0)

    list(ordered_map(solve, range(0, matrix.shape[1], STRIP), threads))
    return sharing.buckets, rows


def _conjugate_gradients(
    product: Callable[[Floats], Floats], residual: Floats, diagonal: Floats
) -> Floats:
    """Solves product(x) = residual, with all columns as one long vector."""
    x, direction, before = np.zeros_like(residual), np.zeros_like(residual), 1.0
    for _ in range(STEPS):
        scaled = residual / diagonal
        if not (now := _dot(residual, scaled)) > 1e-20:
            break
        direction *= now / before
        direction += scaled
        moved = product(direction)
        step, before = now / _dot(direction, moved), now
        x += step * direction
        moved *= step
        residual -= moved
    return x


def _dot(a: Floats, b: Floats) -> float:
    """Not by BLAS, whose sums depend on its number of threads."""
    return float(np.einsum("ij,ij->i", a, b).sum(dtype=np.float64))


def _column(values: ArrayLike) -> Floats:
    return np.asarray(values, np.float32).reshape(-1, 1)
