from typing import final

from w2vcli._native.train.worker import Worker
from w2vcli.basics.arrays import Floats, Ints
from w2vcli.training.engine.weights import Matrix, Weights

@final
class Lanes:
    def __init__(
        self,
        weights: Weights,
        copies: list[Matrix],
        crowding: Floats,
        parts: int,
        last_piece: int,
        frozen: tuple[int, int],
    ) -> None: ...
    def assign(
        self, pieces: Ints, first: int, alpha: float, alpha_step: float, seed: int, loss: float
    ) -> None: ...
    def go_on(self) -> bool: ...
    def result(self) -> tuple[float, float, int, int]: ...

@final
class LaneWorker:
    def __init__(self, lanes: Lanes, worker: Worker) -> None: ...
    def help(self) -> None: ...
