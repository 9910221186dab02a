from w2vcli._native.apply import Worker
from w2vcli.arrays import Floats, Ints
from w2vcli.model import Model

class Lanes:
    def __init__(
        self,
        model: Model,
        copies: list[Floats],
        crowding: Floats,
        parts: int,
        last_piece: int,
        frozen: tuple[int, int],
    ) -> None: ...
    def assign(
        self, pieces: Ints, first: int, alpha: float, alpha_step: float, seed: int, loss: float
    ) -> None: ...
    def result(self) -> tuple[float, float, int, int]: ...

class LaneWorker(Worker):
    def join(self, lanes: Lanes) -> None: ...
    def help(self) -> None: ...
