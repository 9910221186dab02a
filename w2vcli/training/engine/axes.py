"""Finds the principal axes of the vectors, with arithmetic that gives the same bits everywhere.

BLAS and LAPACK round differently on each CPU. So the factors of a matrix product are rounded until
float64 holds every sum exactly, and the order of the additions cannot matter.
"""

import math

import numpy as np

from w2vcli.basics.arrays import Doubles, Floats

FACTOR_BITS = 19  # The products of two such numbers add up exactly, 32,768 at a time.
ITERATIONS = 2  # The strong axes, which are those that matter, converge first.
RIDGE = 1e-2  # This share of the mean eigenvalue gives the moments full rank.


def rounded(values: Floats | Doubles) -> Doubles:
    """Rounds to FACTOR_BITS of the largest magnitude, for use in an exact product."""
    _, exponent = math.frexp(max(values.max(), -values.min()))
    large = math.ldexp(1.5, 52 + exponent - FACTOR_BITS)  # Adding this pushes the lower bits out.
    result: Doubles = np.add(values, large, dtype=np.float64)
    result -= large
    return result


def principal_axes(*matrices: Doubles) -> Doubles:
    """Returns a rotation that leaves the columns of these `rounded` matrices nearly uncorrelated.

    It is found by orthogonal iteration on the sum of their second moments, each with a trace of 1.
    """
    size = matrices[0].shape[1]
    moments = np.eye(size) * (RIDGE / size)
    for rows in matrices:
        own = rows.T @ rows
        moments += own / (math.fsum(own.diagonal()) or 1)
    moments = rounded(moments)
    axes = np.eye(size)[:, np.argsort(-moments.diagonal(), kind="stable")]
    for _ in range(ITERATIONS):
        axes = rounded(_orthonormal(moments @ axes))
    return axes


def _orthonormal(matrix: Doubles) -> Doubles:
    """Applies Gram-Schmidt to the columns. NumPy sums down a column in one fixed order."""
    for first in range(len(matrix)):
        column, later = matrix[:, first : first + 1], matrix[:, first + 1 :]
        dots = (column * matrix[:, first:]).sum(axis=0)
        later -= column * (dots[1:] / dots[0])
        column /= math.sqrt(dots[0])
    return matrix
