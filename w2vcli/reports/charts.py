"""Draws the charts of the diagnostic report.

Each chart shows a reference in grey. In most charts that is a *control*: a baseline to compare the
model with, such as random vectors.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from w2vcli.analysis.diagnose.check import Check
from w2vcli.analysis.estimates import Estimates
from w2vcli.model.model import Model
from w2vcli.reports.canvas import CONTROL_COLOUR, new_figure, render, styled
from w2vcli.training.engine.distributions import tree_paths

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@styled()
def draw_charts(model: Model, checks: dict[str, Check]) -> dict[str, bytes]:
    """Returns each chart as an SVG image, keyed by its title. `checks` is keyed by check name."""
    charts: dict[str, Callable[[Axes], None]] = {
        "Loss": lambda axes: _loss(axes, model),
        "Dot product against shifted PMI": lambda axes: _scatter(
            axes, checks["pmi"], "log P(y|x) - log k q(y), from corpus counts", "dot product"
        ),
        "Score against log probability": lambda axes: _scatter(
            axes, checks["conditional"], "log P(y|x), from corpus counts", "the model's score"
        ),
        "Partition function": lambda axes: _partition(axes, checks["partition"]),
        "Sphere": lambda axes: _sphere(axes, checks["sphere"]),
        "Projection": lambda axes: _projection(axes, checks["projection"]),
    }
    images = {}
    for title, draw in charts.items():
        figure = new_figure(5, 3.6)
        axes = figure.add_subplot()
        draw(axes)
        axes.legend(fontsize=8)
        images[title] = render(figure, "svg")
    return images


def _loss(axes: "Axes", model: Model) -> None:
    axes.plot(np.arange(1, len(model.losses) + 1), model.losses, "o-", ms=4, label="this model")
    axes.axhline(_guessing_loss(model), color=CONTROL_COLOUR, ls="--", label="guessing (control)")
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="epoch", ylabel="mean loss per prediction")


def _guessing_loss(model: Model) -> float:
    """Returns the loss of a model that guesses at random.

    With a full softmax, guessing gives all words the same probability. Otherwise guessing costs
    log 2 for each binary decision: real word or noise word, or a branch of the Huffman tree.
    """
    settings = model.settings
    if settings.traits.dense:
        return float(np.log(len(model.words)))
    choices = settings.negative + 1.0 if settings.traits.noise else 0.0
    if settings.traits.tree:
        depths = np.diff(tree_paths(model.vocabulary.counts)[0])
        choices += np.exp(Estimates(model).log_prior) @ depths
    return float(choices * np.log(2))


def _scatter(axes: "Axes", check: Check, counted: str, estimated: str) -> None:
    """Plots the model's estimates against values from corpus counts, with the given axis labels."""
    truth, estimate = check.samples["points"].T
    shuffled = np.random.default_rng(0).permutation(estimate)
    dots: dict[str, Any] = {"s": 4, "linewidths": 0, "rasterized": True}
    axes.scatter(truth, shuffled, c=CONTROL_COLOUR, alpha=0.3, label="shuffled (control)", **dots)
    axes.scatter(truth, estimate, alpha=0.5, label=f"r = {check.figures['pearson']:.2f}", **dots)
    if len(truth):
        ends = [truth.min(), truth.max()]
        axes.plot(ends, ends, color="black", lw=0.8, label="a perfect estimate")
    axes.set(xlabel=counted, ylabel=estimated)


def _partition(axes: "Axes", check: Check) -> None:
    axes.axvspan(0.9, 1.1, color=CONTROL_COLOUR, alpha=0.25, label="within 10 % of the mean")
    names = {
        "raw": "random directions",
        "centered": "random directions, centred vectors",
        "own_inputs": "directions of input vectors",
    }
    for name, label in names.items():
        axes.hist(
            check.samples[name].clip(0, 2), 41, range=(0, 2), histtype="step", label=label, log=True
        )
    axes.set(xlabel="Z in one direction / mean of Z (capped at 2)", ylabel="number of directions")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()


def _sphere(axes: "Axes", check: Check) -> None:
    for name, shares in check.samples.items():
        control = name == "random"
        label = f"{name}{' (control)' if control else ''}: KL {check.figures[name]:.2f}"
        colour = CONTROL_COLOUR if control else None
        axes.plot(
            np.append(0, shares.cumsum()), color=colour, ls="--" if control else "-", label=label
        )
    axes.set(xlabel="bins of direction, most tokens first", ylabel="cumulative share of tokens")


def _projection(axes: "Axes", check: Check) -> None:
    bars: dict[str, Any] = {"bins": 60, "range": (-4, 4), "density": True}
    axes.hist(check.samples["random"], color=CONTROL_COLOUR, label="random (control)", **bars)
    axes.hist(check.samples["model"].clip(-4, 4), histtype="step", label="this model", **bars)
    axes.set(xlabel="projection on one direction, times √(vector size)", ylabel="density")
