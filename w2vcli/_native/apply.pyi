from w2vcli._native.kernel import Kernel
from w2vcli._native.plan import Planner
from w2vcli.arrays import Floats, Ints
from w2vcli.model import Model
from w2vcli.training.hot_rows import HotRows

PIECES_PER_COUNT: int

class Worker:
    planner: Planner
    hot_rows: HotRows
    normalizer: float
    def __init__(
        self,
        planner: Planner,
        kernel: Kernel,
        model: Model,
        noise_offsets: Floats,
        hot_rows: HotRows,
        begun: Ints,
        frozen_inputs: int = 0,
        frozen_outputs: int = 0,
    ) -> None: ...
    def train(
        self, pieces: Ints, first: int, alpha: float, alpha_step: float, seed: int
    ) -> tuple[float, int, int]: ...
