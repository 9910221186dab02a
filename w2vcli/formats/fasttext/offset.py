"""Puts the offset of a model's scores into its output vectors, as fastText has no such offset.

If inputs · u ≈ 1, then inputs · (outputs + offset u) ≈ inputs · outputs + offset. So a program that
continues training finds scores close to those that w2v left. The file has no room for u, so the
reader computes u again and subtracts it. The constants here are therefore a part of the format.
"""

import numpy as np

from w2vcli.basics.arrays import Floats
from w2vcli.model.vectors import Vectors

FITTED_WORDS = 10_000
RIDGE = 1e-3  # This keeps u short, and keeps rounding errors in the inputs from changing u.


def output_shift(vectors: Vectors, offset: float) -> Floats:
    """Returns offset · u, where u is fitted to the first words' vectors by ridge regression."""
    if not offset:
        return np.zeros(vectors.size, np.float32)
    inputs = vectors.take(slice(FITTED_WORDS)).matrix.astype(np.float64)
    left, values, right = np.linalg.svd(inputs, full_matrices=False)
    weights = left.sum(axis=0) * values / (values**2 + RIDGE * len(inputs))
    return np.asarray(offset * weights @ right, np.float32)
