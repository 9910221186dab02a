"""Aliases for the NumPy array types in use, and a way to process a large array in batches."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Shorts = NDArray[np.int16]
Ints = NDArray[np.int64]
Ids = NDArray[np.uint32]
Hashes = NDArray[np.uint64]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]


def row_slices(rows: int, width: int, cells: int = 1 << 18) -> Iterator[slice]:
    """Yields consecutive slices that cover `range(rows)`, so that temporary arrays stay small.

    Args:
        rows: The number of rows to cover.
        width: The number of values in a row.
        cells: The most values in a slice. A slice has at least one row, however wide the row is.
    """
    step = max(1, cells // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))
