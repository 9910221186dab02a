"""Centres or whitens a matrix of word vectors, or finds axes that reduce its dimension."""

import numpy as np
from numpy.typing import ArrayLike

from w2vcli.basics.arrays import Doubles, Floats, Ints, row_slices
from w2vcli.basics.parallel import interruptibly
from w2vcli.model.vectors import zero_rows


def center(matrix: Floats, counts: Ints | None) -> Floats:
    """Subtracts the mean row from `matrix` in place, and returns the matrix.

    The mean is weighted by the words' `counts`, if there are any. A row of zeros belongs to an
    untrained word, so the row is left out of the mean and stays zero.
    """
    weights, untrained = _weights(matrix, counts), zero_rows(matrix)
    matrix -= sum(weights[rows] @ matrix[rows] for rows in row_slices(*matrix.shape))
    matrix[untrained] = 0
    return matrix


def whiten(matrix: Floats, counts: Ints | None) -> Floats:
    """Centres and whitens `matrix` in place, and returns the matrix.

    This is ZCA whitening: of all linear maps that make the covariance the identity, it moves the
    rows least. The rows are weighted as in `center`.
    """
    weights = _weights(matrix, counts)
    center(matrix, counts)
    batches = list(row_slices(*matrix.shape))
    covariance = sum((matrix[rows].T * weights[rows]) @ matrix[rows] for rows in batches)
    stretch = interruptibly(lambda: _inverse_root(covariance))
    for rows in batches:
        matrix[rows] = matrix[rows] @ stretch
    return matrix


def principal_axes(matrix: Floats, size: int) -> Floats:
    """Returns the `size` strongest principal axes of the uncentred rows, as columns.

    Of all projections to `size` dimensions, these axes preserve the rows' dot products best.
    """
    slices = row_slices(len(matrix), matrix.shape[1], cells=1 << 21)
    batches = (matrix[rows].astype(np.float64) for rows in slices)
    moments = np.asarray(sum(batch.T @ batch for batch in batches))
    _, axes = interruptibly(lambda: np.linalg.eigh(moments))
    return np.array(axes[:, ::-1][:, :size], np.float32)


def _inverse_root(covariance: ArrayLike) -> Doubles:
    variances, axes = np.linalg.eigh(np.asarray(covariance, np.float64))
    spanned = variances > 1e-10 * variances.max()  # The other directions hold only rounding errors.
    root: Doubles = (axes[:, spanned] / np.sqrt(variances[spanned])) @ axes[:, spanned].T
    return root


def _weights(matrix: Floats, counts: Ints | None) -> Doubles:
    weights = np.ones(len(matrix)) if counts is None or not counts.any() else counts.astype(float)
    weights[zero_rows(matrix)] = 0
    return weights / (float(weights.sum()) or 1)
