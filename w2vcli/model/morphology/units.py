"""Scales rows to length 1 in float32.

This is faster than `normalize`, and is meant for rows whose lengths are already near 1.
"""

import numpy as np

from w2vcli._native.train.sparse import row_products
from w2vcli.basics.arrays import Floats


def scale(rows: Floats) -> None:
    """Gives each row length 1, in place. A row of zeros stays zero."""
    each = np.arange(len(rows), dtype=np.uint32)
    squares = row_products(rows, each, each)  # einsum rounds differently on ARM.
    rows *= 1 / np.maximum(np.sqrt(squares), 1e-18)[:, None]


def centre_and_scale(rows: Floats) -> None:
    """Subtracts the rows' mean, and gives each row length 1, in place."""
    rows -= rows.mean(axis=0)
    scale(rows)
