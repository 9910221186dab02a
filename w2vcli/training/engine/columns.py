"""Keeps the column factors of the scaled optimizer up to date.

Column factors lower the learning rate in the strong directions, in which the vectors vary most.
Those directions do not line up with the columns by themselves. So a few times in a run, all
matrices are rotated onto their principal axes, which changes no score and no cosine.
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
REFRESHES = 20  # A run has this many equal steps, and the factors are measured before each step.
ROTATIONS = (1, 2, 4, 8)  # The matrices are rotated after these steps: 5, 10, 20 and 40 % of a run.


def rotations_pay(size: int, words: int, tokens: int) -> bool:
    """Returns whether `size` allows rotations, and they take only a small part of a run's time.

    Args:
        size: The number of dimensions.
        words: The size of the vocabulary.
        tokens: The number of tokens in all epochs together.
    """
    return size <= LARGEST_ROTATED and 2 * tokens >= size * (20 * size + words)


class ColumnScaler:
    """Measures the column factors between rounds, on a sample of the rows.

    Args:
        weights: The weights to measure and to rotate.
        rates: The workers' rates, whose `columns` are updated in place.
        uses: How often an epoch trains each row, by matrix. Rows are sampled in that proportion.
        rotates: Whether the weights may be rotated.
    """

    def __init__(
        self, weights: Weights, rates: Rates, uses: dict[str, Doubles], rotates: bool
    ) -> None:
        self._weights, self._columns, self._rotates = weights, rates.columns, rotates
        names = [*weights.matrices, "inputs"][:2]  # With `tie`, the inputs are the outputs too.
        self._samples = [(name, _drawn_by_use(uses[name])) for name in names]
        self._step = -1

    def refresh(self, share_done: float) -> bool:
        """Measures the factors again, if that is due after `share_done` of the run.

        Returns:
            Whether the weights were rotated too.
        """
        last, step = self._step, int(share_done * REFRESHES + 1e-9)
        if not last < step < REFRESHES:
            return False
        self._step = step
        rotates = self._rotates and any(last < due <= step for due in ROTATIONS)
        if rotates:
            with matrix_threads(1):  # Idle BLAS threads would keep spinning beside the workers.
                self._weights.rotate(principal_axes(*self._sides()))
        inputs, outputs = self._sides()
        self._columns[:] = column_rates(outputs), column_rates(inputs)
        return rotates

    def state(self) -> dict[str, Any]:
        """Returns the state that a checkpoint stores."""
        return {"step": self._step, "rates": self._columns.tolist()}

    def restore(self, state: dict[str, Any]) -> None:
        """Continues from a checkpoint's copy of `state()`."""
        self._step, self._columns[:] = state["step"], state["rates"]

    def _sides(self) -> list[Doubles]:
        """Returns the sampled input rows and output rows.

        Fixed-point values are not multiplied by their unit, because the scale does not matter.
        """
        matrices = self._weights.matrices
        return [rounded(matrices[name][rows].astype(np.float32)) for name, rows in self._samples]


def _drawn_by_use(uses: Doubles) -> Ints:
    ends = np.cumsum(uses)
    rows: Ints = np.searchsorted(ends, (np.arange(SAMPLED_ROWS) + 0.5) * (ends[-1] / SAMPLED_ROWS))
    return rows
