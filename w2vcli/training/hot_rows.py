"""A thread's own copy of the output rows that every thread uses all the time.

Shared, those rows would pass from core to core at every step. The copies are averaged between
chunks; adding their changes up would overshoot. An average moves a row no further than one thread
does, so only rows that one thread alone sees often enough are copied."""

import numpy as np

from w2vcli.arrays import Floats
from w2vcli.model import Model, zero_matrix

MOST_HOT_ROWS = 512
FEWEST_PREDICTIONS = 10_000  # of a hot row's word or node, by one thread over the whole run


def count_hot_rows(kept: Floats, tokens_per_thread: float) -> dict[str, int]:
    """Words and tree nodes are both in order of use, so the hot rows are the first."""
    words = kept[:MOST_HOT_ROWS] * tokens_per_thread >= FEWEST_PREDICTIONS
    nodes = kept.sum() * tokens_per_thread / FEWEST_PREDICTIONS  # node n is on about 1 path in n
    return {"outputs": int(np.cumprod(words).sum()), "nodes": min(int(nodes), MOST_HOT_ROWS)}


class HotRows:
    def __init__(self, model: Model, counts: dict[str, int]) -> None:
        self._shared = {
            name: matrix[: counts[name]]
            for name, matrix in model.matrices().items()
            if counts.get(name)
        }
        self._fetched = {name: rows.copy() for name, rows in self._shared.items()}
        self.own = {name: zero_matrix(*rows.shape) for name, rows in self._shared.items()}

    def fetch(self) -> None:
        for name, shared in self._shared.items():
            self._fetched[name][:] = shared
            self.own[name][:] = self._fetched[name]

    def contribute(self, share: float) -> None:
        """Moves the model's rows by this share of the change since `fetch`."""
        for name, shared in self._shared.items():
            shared += share * (self.own[name] - self._fetched[name])
