"""Finds the principal axes of the vectors, with arithmetic that gives the same bits on any CPU.

BLAS and LAPACK round differently on each CPU. Before two matrices are multiplied, their entries are
therefore rounded to a few bits, so that float64 holds every sum of products exactly. The order of
the additions then cannot matter.
"""

import math

import numpy as np

from w2vcli.basics.arrays import Doubles, Floats

FACTOR_BITS = 19  # Up to 32,768 products of two numbers with this many bits add up exactly.
ITERATIONS = 2  # Few iterations are needed: only the strong axes matter, and they converge first.
RIDGE = 1e-2  # This share of the mean eigenvalue is added to the diagonal, to give full rank.


def rounded(values: Floats | Doubles) -> Doubles:
    """Returns the values as float64, rounded so that the largest magnitude has FACTOR_BITS bits.

    All values become multiples of the same power of two, so a matrix product of them is exact.
    """
    _, exponent = math.frexp(max(values.max(), -values.min()))
    large = math.ldexp(1.5, 52 + exponent - FACTOR_BITS)  # Adding this pushes the lower bits out.
    result: Doubles = np.add(values, large, dtype=np.float64)
    result -= large
    return result


def principal_axes(*matrices: Doubles) -> Doubles:
    """Returns a rotation that makes the columns of the matrices nearly uncorrelated.

    The matrices must come from `rounded`. The rotation is found by orthogonal iteration on the sum
    of their second-moment matrices, each of which is scaled to a trace of 1.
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
    """Applies Gram-Schmidt to the columns, in place.

    The result is the same on every CPU, because NumPy sums down a column in one fixed order.
    """
    for first in range(len(matrix)):
        column, later = matrix[:, first : first + 1], matrix[:, first + 1 :]
        dots = (column * matrix[:, first:]).sum(axis=0)
        later -= column * (dots[1:] / dots[0])
        column /= math.sqrt(dots[0])
    return matrix
