"""Fits the n-gram buckets' rows to the finished word vectors, by ridge regression.

docs/methods.md says why the rows are fitted instead of trained.

The regression is solved in its dual form, with one unknown row for each word:

- B has a row for each word and a column for each bucket, and says which buckets each word has.
- K is the diagonal matrix of each word's number of buckets.
- D is the diagonal matrix of the buckets' weights.
- U holds the words' vectors, each rescaled to the median length of those vectors.

Conjugate gradients solve (B D Bᵀ + RIDGE K²) X = K U for X. The buckets' rows are then D Bᵀ X.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from w2vcli._native.text.words import release_free_memory
from w2vcli.basics.arrays import Doubles, Floats, Ids, row_slices
from w2vcli.basics.parallel import for_each
from w2vcli.model.subwords.groups import Groups

RIDGE = 0.003
# A bucket's weight is its number of words to this power, since rare n-grams are more informative.
POWER = -0.75
STEPS = 6  # More steps of conjugate gradients would not improve the vectors of held-out words.
STRIP = 16  # Columns are independent, so they are solved in strips narrow enough for the CPU cache.


def fit(layout: Groups, matrix: Floats, threads: int) -> tuple[Ids, Floats]:
    """Returns the sorted buckets that are in use, and a row for each bucket.

    The mean of the rows of a word's n-grams approximates the direction of the word's vector in
    `matrix`. `layout` says which words have which buckets.
    """
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64))[layout.rows]
    # The targets get the median length, so that out-of-vocabulary vectors have a typical length.
    scales = np.maximum(layout.lengths, 1) * np.median(lengths) / np.where(lengths > 0, lengths, 1)
    ridges = RIDGE * np.maximum(layout.lengths, 1) ** 2
    return layout.buckets, ridge_rows(layout, matrix, scales, ridges, POWER, STEPS, threads)


def ridge_rows(
    layout: Groups,
    matrix: Floats,
    scales: ArrayLike,
    ridge: Doubles | float,
    power: float,
    steps: int,
    threads: int,
) -> Floats:
    """Returns a row for each bucket, so that the sum over a word's buckets fits the word's vector.

    Args:
        layout: Which words have which buckets.
        matrix: The words' vectors, in the model's order.
        scales: The factor by which a word's vector is multiplied to give its target. This is one
            number, or a number for each word in the order of `layout.rows`.
        ridge: The strength of the regularisation, likewise one number or one for each word.
        power: A bucket's weight is its number of words to this power.
        steps: The number of steps of conjugate gradients.
    """
    release_free_memory()
    groups, factors = layout.words_of_groups, _column(scales)
    weights = _column(groups.lengths**power)
    group_weights = weights * _column(layout.group_buckets)
    alone = _column(layout.private + ridge)
    diagonal = layout.groups_of_words.add_rows(group_weights, alone.copy())
    rows = np.empty((len(layout.buckets), matrix.shape[1]), np.float32)

    def sums(x: Floats) -> Floats:
        return groups.add_rows(x, np.zeros((len(groups), x.shape[1]), np.float32))

    def product(x: Floats) -> Floats:
        weighted = sums(x)
        weighted *= group_weights
        return layout.groups_of_words.add_rows(weighted, alone * x)

    def solve(start: int) -> None:
        strip = slice(start, start + STRIP)
        x = conjugate_gradients(product, factors * matrix[layout.rows, strip], diagonal, steps)
        x = np.concatenate([x, weights * sums(x)])
        for batch in row_slices(len(rows), STRIP):
            rows[batch, strip] = x.take(layout.owners[batch], axis=0)

    for_each(solve, range(0, matrix.shape[1], STRIP), threads)
    return rows


def conjugate_gradients(
    product: Callable[[Floats], Floats], residual: Floats, diagonal: Floats, steps: int
) -> Floats:
    """Returns an approximate solution x of A x = b, treating all columns as one long vector.

    Args:
        product: A function that returns A x.
        residual: The right-hand side b, which is overwritten.
        diagonal: The diagonal of A, as a column. It is the preconditioner.
        steps: The largest number of iterations.
    """
    x = np.zeros_like(residual)
    direction = np.zeros_like(residual)
    before = 1.0
    for _ in range(steps):
        scaled = residual / diagonal
        if not (now := _dot(residual, scaled)) > 1e-20:
            break
        direction *= now / before
        direction += scaled
        moved = product(direction)
        step = now / _dot(direction, moved)
        before = now
        x += step * direction
        moved *= step
        residual -= moved
    return x


def _dot(a: Floats, b: Floats) -> float:
    """Returns the dot product without BLAS, whose sums depend on its number of threads."""
    return float((a * b).sum())  # einsum would fuse the multiply and the add, but only on ARM.


def _column(values: ArrayLike) -> Floats:
    return np.asarray(values, np.float32).reshape(-1, 1)
