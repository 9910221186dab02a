from typing import final

from w2vcli.basics.arrays import Doubles, Floats, Ids, Ints

def sum_uses(
    text: Ids, rows: Ids, table: Floats, starts: Ints, places: Ids
) -> tuple[Floats, Ints]: ...

@final
class SliceTest:
    observed: float
    length: float
    def __init__(self, rows: Floats, weights: Doubles, starts: Ints) -> None: ...
    def shuffle(self, seed: int, most: int, enough: int) -> tuple[int, int]: ...
    def resample(self, seed: int, count: int) -> Doubles: ...
