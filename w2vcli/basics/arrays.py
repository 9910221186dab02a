"""Names for the array types in use, and a way to walk through a large array."""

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
    """Yields slices of rows with about `cells` values each, so that temporaries stay small."""
    step = max(1, cells // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))
