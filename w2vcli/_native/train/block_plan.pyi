from collections.abc import Iterable
from typing import final

from w2vcli._native.train.pieces import PieceReader
from w2vcli.config.settings import Settings
from w2vcli.training.engine.distributions import Distributions

NODE: int

class Sink: ...

@final
class BlockPlanner:
    def __init__(
        self, settings: Settings, distributions: Distributions, reader: PieceReader, batch_rows: int
    ) -> None: ...
    def most_rows(self, tokens: int) -> int: ...
    def blocks(
        self, pieces: Iterable[int], seed: int
    ) -> list[tuple[list[int], list[int], list[float]]]: ...
