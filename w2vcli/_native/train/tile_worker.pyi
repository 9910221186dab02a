from typing import final

from w2vcli._native.train.kernel import Kernel
from w2vcli._native.train.tile_plan import TilePlanner
from w2vcli._native.train.worker import Worker
from w2vcli.basics.arrays import Floats, Ints
from w2vcli.training.engine.rates import Rates
from w2vcli.training.engine.weights import Weights

NEEDS_ROOM: int
CLIPPED: int
LARGE_VALUE: int

@final
class TileWorker(Worker):
    planner: TilePlanner
    def __init__(
        self,
        planner: TilePlanner,
        kernel: Kernel,
        weights: Weights,
        begun: Ints,
        frozen: tuple[int, int],
        rates: Rates | None,
        noise_offsets: Floats,
    ) -> None: ...
