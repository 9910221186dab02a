from typing import final

from w2vcli.basics.arrays import Ints
from w2vcli.training.engine.hot_rows import HotRows
from w2vcli.training.engine.weights import Matrix, Weights

PIECES_PER_COUNT: int

class RowFinder: ...

@final
class SharedRows(RowFinder):
    def __init__(self, weights: Weights, copies: dict[str, Matrix]) -> None: ...

class Worker:
    weights: Weights
    hot_rows: tuple[HotRows, dict[str, Matrix], dict[str, Matrix]] | None
    normalizer: float
    pieces_done: int
    def train(
        self, pieces: Ints, first: int, alpha: float, alpha_step: float, seed: int
    ) -> tuple[float, int, int]: ...
    def copy_hot_rows(self, hot_rows: HotRows) -> None: ...
    def fetch_hot_rows(self) -> None: ...
    def merge_hot_rows(self) -> None: ...
    def ignore_alarms(self) -> None: ...
    def most_rows(self, tokens: int) -> int: ...
