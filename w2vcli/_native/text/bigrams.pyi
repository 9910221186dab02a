from typing import final

from w2vcli.basics.arrays import Hashes, Ints

def merged(one: tuple[Hashes, Ints], other: tuple[Hashes, Ints]) -> tuple[Hashes, Ints]: ...

@final
class PairIndex:
    def __init__(self, pairs: Hashes) -> None: ...
    def find(self, pairs: Hashes) -> tuple[Ints, Ints]: ...
