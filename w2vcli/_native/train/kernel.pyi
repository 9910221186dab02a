from collections.abc import Sequence

from w2vcli.basics.arrays import Floats

ROW_ALIGN: int
WIDEST_TILE_WINDOW: int
TOP_ROW_RATE: int

class Buffers: ...

class Kernel:
    @property
    def name(self) -> str: ...
    @property
    def tile_width(self) -> int: ...
    def update(
        self,
        matrix: Floats,
        inputs: Sequence[int],
        outputs: Sequence[int],
        labels: Sequence[float],
        offsets: Sequence[float],
        alpha: float,
        *,
        average: bool = False,
        unit_inputs: bool = False,
        softmax: bool = False,
        rates: tuple[Floats, Floats] | None = None,
    ) -> tuple[float, float]: ...

def available() -> dict[str, Kernel]: ...
def chosen() -> Kernel: ...
