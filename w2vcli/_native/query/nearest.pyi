from typing import final

from w2vcli._native.train.kernel import Kernel
from w2vcli.basics.arrays import Bytes, Doubles, Floats, Ids

def cosine(a: Floats, b: Floats) -> float | None: ...

@final
class Codes:
    def __init__(self, matrix: Floats, norms: Doubles, kernel: Kernel) -> None: ...

@final
class Search:
    def __init__(
        self,
        matrix: Floats,
        norms: Doubles,
        queries: Floats,
        allowed: Bytes,
        kinds: Bytes,
        own: Ids,
        cosines: Floats,
        best: Ids,
    ) -> None: ...
    def add_exactly(self, start: int, stop: int) -> None: ...
    def add(self, codes: Codes, start: int, stop: int) -> None: ...
