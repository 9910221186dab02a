from typing import final

from w2vcli.basics.arrays import Ids, Ints

@final
class Walker:
    def __init__(self, starts: Ints, neighbors: Ids, bounds: Ids, p: float, q: float) -> None: ...
    def walks(self, origins: Ids, numbers: Ints, seed: int, length: int) -> Ids: ...
