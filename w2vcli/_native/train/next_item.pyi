from typing import final

from w2vcli._native.train.kernel import Kernel
from w2vcli._native.train.pieces import PieceReader
from w2vcli._native.train.worker import Worker
from w2vcli.basics.arrays import Ids, Ints
from w2vcli.training.engine.weights import Weights

SCORES_PER_HISTORY: int

@final
class NextItemWorker(Worker):
    def __init__(
        self,
        reader: PieceReader,
        kernel: Kernel,
        weights: Weights,
        begun: Ints,
        frozen: tuple[int, int],
        alias: Ids,
    ) -> None: ...
