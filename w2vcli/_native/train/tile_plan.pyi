from typing import Any, final

from w2vcli._native.train.pieces import PieceReader
from w2vcli.config.settings import Settings
from w2vcli.training.engine.distributions import Distributions

MOST_CBOW_NOISE: int

@final
class TilePlanner:
    def __init__(
        self, settings: Settings, distributions: Distributions, reader: PieceReader, slices: int
    ) -> None: ...
    def listing(self, piece: int, seed: int) -> dict[str, list[Any]]: ...
