"""Keeps the column rates of the scaled optimizer up to date.

The strong directions of the space are not its columns. So a few times in a run, all matrices are
rotated onto their principal axes. That changes no score and no cosine.
"""

from typing import Any

import numpy as np

from w2vcli.basics.arrays import Doubles, Ints
from w2vcli.basics.parallel import matrix_threads
from w2vcli.training.engine.axes import principal_axes, rounded
from w2vcli.training.engine.rates import Rates, column_rates
from w2vcli.training.engine.weights import Weights

SAMPLED_ROWS = 2000
LARGEST_ROTATED = 1024  # The sample is too small to find the axes of longer vectors.
REFRESHES = 20  # The rates are measured this often in a run, at even steps.
ROTATIONS = (1, 2, 4, 8)  # The space is rotated at these steps.


def rotations_pay(size: int, words: int, tokens: int) -> bool:
    """Returns whether a run of so many tokens takes several times as long as its rotations."""
    return size <= LARGEST_ROTATED and 2 * tokens >= size * (20 * size + words)


class ColumnScaler:
    """Measures the columns on a sample of the rows, between rounds."""

    def __init__(
        self, weights: Weights, rates: Rates, uses: dict[str, Doubles], rotates: bool
    ) -> None:
        self._weights, self._columns, self._rotates = weights, rates.columns, rotates
        names = [*weights.matrices, "inputs"][:2]  # Tied inputs are their own other side.
        self._samples = [(name, _drawn_by_use(uses[name])) for name in names]
        self._step = -1

    def refresh(self, share_done: float) -> bool:
        """Measures the rates again, if that is due. Returns whether the weights were rotated."""
        last, step = self._step, int(share_done * REFRESHES + 1e-9)
        if not last < step < REFRESHES:
            return False
        self._step = step
        rotates = self._rotates and any(last < due <= step for due in ROTATIONS)
        if rotates:
            with matrix_threads(1):  # BLAS's own threads would go on spinning beside the workers.
                self._weights.rotate(principal_axes(*self._sides()))
        inputs, outputs = self._sides()
        self._columns[:] = column_rates(outputs), column_rates(inputs)
        return rotates

    def state(self) -> dict[str, Any]:
        """Returns what a checkpoint must keep."""
        return {"step": self._step, "rates": self._columns.tolist()}

    def restore(self, state: dict[str, Any]) -> None:
        self._step, self._columns[:] = state["step"], state["rates"]

    def _sides(self) -> list[Doubles]:
        """Returns the sampled inputs and outputs. Their scale does not matter."""
        matrices = self._weights.matrices
        return [rounded(matrices[name][rows].astype(np.float32)) for name, rows in self._samples]


def _drawn_by_use(uses: Doubles) -> Ints:
    ends = np.cumsum(uses)
    rows: Ints = np.searchsorted(ends, (np.arange(SAMPLED_ROWS) + 0.5) * (ends[-1] / SAMPLED_ROWS))
    return rows
