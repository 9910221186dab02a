from typing import final

from w2vcli._native.train.block_plan import BlockPlanner
from w2vcli._native.train.kernel import Kernel
from w2vcli._native.train.worker import Worker
from w2vcli.basics.arrays import Floats, Ints
from w2vcli.training.engine.rates import Rates
from w2vcli.training.engine.weights import Weights

@final
class BlockWorker(Worker):
    planner: BlockPlanner
    def __init__(
        self,
        planner: BlockPlanner,
        kernel: Kernel,
        weights: Weights,
        begun: Ints,
        frozen: tuple[int, int],
        rates: Rates | None,
        noise_offsets: Floats,
    ) -> None: ...
