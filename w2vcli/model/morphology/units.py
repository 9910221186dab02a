"""Scales rows to length 1. Nothing here uses BLAS, whose sums depend on its number of threads."""

import numpy as np

from w2vcli.basics.arrays import Floats


def scale(rows: Floats) -> Floats:
    """Gives each row length 1, in place, and returns the earlier lengths as a column."""
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    rows *= 1 / np.maximum(lengths, 1e-18)
    return lengths


def centre_and_scale(rows: Floats) -> None:
    """Subtracts the rows' mean, and gives each row length 1, in place."""
    rows -= rows.mean(axis=0)
    scale(rows)
