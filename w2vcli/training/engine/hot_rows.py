"""Gives each thread its own copy of the most used output rows.

If they were shared, those rows would move from core to core at every step. The copies are averaged
between chunks, because the sum of their changes would overshoot. An average moves a row only as far
as one thread does, so a row is copied only if each thread alone trains it enough.
"""

import numpy as np

from w2vcli.basics.arrays import Floats
from w2vcli.model.model import Model, zero_matrix

MOST_HOT_ROWS = 512
FEWEST_PREDICTIONS = 10_000  # One thread must predict a hot row's word or node this often in a run.


def count_hot_rows(kept: Floats, tokens_per_thread: float) -> dict[str, int]:
    """Returns how many rows to copy. Words and nodes are sorted by use, so they are the first."""
    words = kept[:MOST_HOT_ROWS] * tokens_per_thread >= FEWEST_PREDICTIONS
    nodes = kept.sum() * tokens_per_thread / FEWEST_PREDICTIONS  # Node n is on about one path in n.
    return {"outputs": int(np.cumprod(words).sum()), "nodes": min(int(nodes), MOST_HOT_ROWS)}


class HotRows:
    """One thread's copies of the hot rows."""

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
