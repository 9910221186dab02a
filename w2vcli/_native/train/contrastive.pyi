from typing import final

from w2vcli._native.train.kernel import Kernel
from w2vcli._native.train.pieces import PieceReader
from w2vcli._native.train.worker import Worker
from w2vcli.basics.arrays import Ints
from w2vcli.training.engine.rates import Rates
from w2vcli.training.engine.weights import Weights

@final
class ContrastiveWorker(Worker):
    def __init__(
        self,
        reader: PieceReader,
        kernel: Kernel,
        weights: Weights,
        begun: Ints,
        rates: Rates,
        slices: int,
        temperature: float,
    ) -> None: ...
