"""The result of a check, and helpers to describe it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass
class Check:
    """The figures of one check, and what they mean."""

    figures: dict[str, float]  # A figure is NaN if there is too little to measure.
    reading: str  # This says in plain words what the figures mean.
    # The report plots these.
    samples: dict[str, NDArray[np.floating]] = field(default_factory=dict)
    note: str | None = None  # This says why the theory does not apply to the model, if it does not.

    def summary(self) -> str:
        def shown(value: float) -> str:
            if isinstance(value, int):
                return f"{value:,}"
            return "-" if np.isnan(value) else f"{value:.2f}"

        return ", ".join(f"{name} {shown(value)}" for name, value in self.figures.items())


def strength(estimate: str, correlation: float, truth: str) -> str:
    """Says in a sentence how well the estimate follows the truth."""
    if np.isnan(correlation):
        return f"too few frequent pairs to check {truth}"
    grades = ((0.8, "closely follows"), (0.5, "roughly follows"), (0.25, "weakly follows"))
    grade = next((words for least, words in grades if correlation >= least), "does not follow")
    return f"{estimate} {grade} {truth}"


def some(*columns: ArrayLike, count: int = 4000) -> NDArray[np.floating]:
    """Returns a sample of the points that is small enough to plot."""
    points = np.column_stack(columns).astype(np.float64)
    return points[np.random.default_rng(0).permutation(len(points))[:count]]
