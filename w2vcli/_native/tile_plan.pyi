from typing import Any

from w2vcli._native.pieces import PieceReader
from w2vcli.settings import Settings
from w2vcli.training.tables import Tables

MOST_CBOW_NOISE: int

class TilePlanner:
    def __init__(
        self, settings: Settings, tables: Tables, reader: PieceReader, slices: int
    ) -> None: ...
    def listing(self, piece: int, seed: int) -> dict[str, list[Any]]: ...
