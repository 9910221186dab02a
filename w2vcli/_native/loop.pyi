from collections.abc import Callable

from w2vcli._native.kernel import Kernel
from w2vcli._native.pieces import PieceReader
from w2vcli.arrays import Ints
from w2vcli.model import Model
from w2vcli.training.hot_rows import HotRows
from w2vcli.training.tables import Tables

class Worker:
    hot_rows: HotRows
    normalizer: float
    observer: Callable[[list[int], list[int]], object] | None
    def __init__(
        self,
        kernel: Kernel,
        model: Model,
        tables: Tables,
        reader: PieceReader,
        hot_rows: HotRows,
        frozen_inputs: int = 0,
        frozen_outputs: int = 0,
    ) -> None: ...
    def train(
        self, pieces: Ints, alpha: float, alpha_step: float, seed: int
    ) -> tuple[float, int, int]: ...
