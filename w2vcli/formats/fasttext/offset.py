"""Folds a model's score offset into its output vectors, because fastText has no such offset.

With `optimizer="scaled"`, w2v scores a pair of words as input · output + offset, where the offset
is a constant bias. Let u be a vector with input · u ≈ 1 for all words, and let shift be u
multiplied by the offset. Then input · (output + shift) ≈ input · output + offset. The writer adds
the shift to every output vector, so a program that continues training from the file starts with
scores close to w2v's.

The file has no field for u, so the reader fits u again and subtracts the shift from the output
vectors. The constants in this module are therefore a part of the file format.
"""

import numpy as np

from w2vcli.basics.arrays import Floats
from w2vcli.model.vectors import Vectors

FITTED_WORDS = 10_000
RIDGE = 1e-3  # This penalty keeps u short, and insensitive to rounding errors in the inputs.


def output_shift(vectors: Vectors, offset: float) -> Floats:
    """Returns the shift, `offset` times u.

    A ridge regression fits u to the first FITTED_WORDS vectors.
    """
    if not offset:
        return np.zeros(vectors.size, np.float32)
    inputs = vectors.take(slice(FITTED_WORDS)).matrix.astype(np.float64)
    left, values, right = np.linalg.svd(inputs, full_matrices=False)
    weights = left.sum(axis=0) * values / (values**2 + RIDGE * len(inputs))
    return np.asarray(offset * weights @ right, np.float32)
