from collections.abc import Callable, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from w2vcli.basics.arrays import Ints

class Kind(IntEnum):
    OTHER = 0
    CLOSING = 1
    SPACE = 2
    MARK = 3
    LETTER = 4

class Cutter:
    def __new__(
        cls,
        moves: NDArray[np.int32],
        outcomes: Sequence[int],
        describe: Callable[[str], tuple[int, Kind]],
    ) -> Cutter: ...
    def spans(self, text: str, start: int, stop: int) -> Ints: ...
