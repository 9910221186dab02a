"""Correlation coefficients."""

import math

import numpy as np
from numpy.typing import ArrayLike

from w2vcli.basics.arrays import Doubles


def pearson(first: ArrayLike, second: ArrayLike) -> float:
    """Returns Pearson's r, or NaN if there are under two values or either series is constant."""
    x, y = np.asarray(first, np.float64), np.asarray(second, np.float64)
    if len(x) < 2 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return math.nan
    return float(np.corrcoef(x, y)[0, 1])


def spearman(first: ArrayLike, second: ArrayLike) -> float:
    """Returns Spearman's rank correlation, or NaN in the same cases as `pearson`."""
    return pearson(_ranks(first), _ranks(second))


def _ranks(values: ArrayLike) -> Doubles:
    """Returns the rank of each value. Ties share the mean of their ranks."""
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Doubles = (np.cumsum(sizes) - (sizes - 1) / 2)[group]
    return ranks
