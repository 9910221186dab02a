"""The result of a check, and helpers to describe it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass
class Check:
    """The result of one check of `diagnose`. docs/diagnostics.md lists the checks.

    Attributes:
        figures: The measured values by name. A value is NaN if there is too little data.
        reading: A sentence that says in plain words what the figures mean.
        samples: The data that the HTML report plots, by name.
        note: Why the theory behind the check does not apply to this model, or None if it applies.
    """

    figures: dict[str, float]
    reading: str
    samples: dict[str, NDArray[np.floating]] = field(default_factory=dict)
    note: str | None = None

    def summary(self) -> str:
        """Formats the figures as one line of text.

        Returns:
            Each figure's name and value, such as "mean 0.02, std 0.11". NaN is shown as "-".
        """

        def shown(value: float) -> str:
            if isinstance(value, int):
                return f"{value:,}"
            return "-" if np.isnan(value) else f"{value:.2f}"

        return ", ".join(f"{name} {shown(value)}" for name, value in self.figures.items())


def strength(estimate: str, correlation: float, truth: str) -> str:
    """Returns a sentence that grades a correlation, such as "the score closely follows PMI".

    `estimate` and `truth` are the sentence's names for the two correlated quantities.
    """
    if np.isnan(correlation):
        return f"too few frequent pairs to check {truth}"
    grades = ((0.8, "closely follows"), (0.5, "roughly follows"), (0.25, "weakly follows"))
    grade = next((words for least, words in grades if correlation >= least), "does not follow")
    return f"{estimate} {grade} {truth}"


def some(*columns: ArrayLike, count: int = 4000) -> NDArray[np.floating]:
    """Returns at most `count` random points, as rows with one value from each of the `columns`.

    The sample is the same on every call. By default it is small enough to plot.
    """
    points = np.column_stack(columns).astype(np.float64)
    return points[np.random.default_rng(0).permutation(len(points))[:count]]
