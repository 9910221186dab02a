"""The options of `w2v train` that make up the Settings."""

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from w2vcli.cli.options import Command, given
from w2vcli.settings import INITS, OBJECTIVES, Settings, default_min_alpha

if TYPE_CHECKING:
    from w2vcli.model import Model
    from w2vcli.vectors import Vectors

# What describes a run rather than a model, and so is not taken over by --from.
PER_RUN = ("epochs", "alpha", "min_alpha", "seed", "shuffle", "init")


def _option(*names: str, help: str, **details: Any) -> Any:
    field = names[0].removeprefix("--").partition("/")[0].replace("-", "_")
    field = "epochs" if field == "iter" else field
    default = details.pop("default", getattr(Settings, field))
    flag: dict[str, Any] = {"is_flag": True} if isinstance(default, bool) else {}
    return click.option(*names, field, default=default, help=help, **flag, **details)


OPTIONS = (
    _option(
        "--cbow/--skip-gram", help="Predict a word from its context's mean, or from each word."
    ),
    _option("--objective", type=click.Choice(OBJECTIVES), help="What to optimise."),
    _option("--size", help="Numbers in a vector."),
    _option("--window", help="Context words on each side, at most."),
    _option("--negative", help="Noise words for each prediction."),
    _option("--sample", help="Thin out words more frequent than this share; 0 keeps all."),
    _option("--iter", "--epochs", help="Passes over the corpus."),
    _option(
        "--alpha",
        default=None,
        type=float,
        show_default="0.05 CBOW, 0.025 skip-gram",
        help="The first learning rate.",
    ),
    _option(
        "--min-alpha",
        default=None,
        type=float,
        show_default="alpha / 10,000",
        help="The last learning rate.",
    ),
    _option("--seed", help="On one thread, a seed always gives the same bytes."),
    _option("--shuffle/--no-shuffle", help="Take the text in a new order each epoch."),
    _option("--fixed-window", help="Do not shrink windows at random."),
    _option("--noise-power", help="Noise follows count to this power."),
    _option("--noise-sharing", help="Windows that share a draw of noise; 0 draws for each pair."),
    _option("--exclude-window", help="Use no word of the current window as noise."),
    _option("--init", type=click.Choice(INITS), help="How input vectors start."),
    _option("--tie", help="Use one matrix for input and output."),
    _option("--unit-input", help="Keep input vectors at length 1."),
    _option("--fixed-normalizer", help="Hold NCE's normaliser at 0."),
)


def declare(command: Command) -> Command:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def resolve(
    chosen: dict[str, Any],
    earlier: "Model | Vectors | None",
    default_alpha: Callable[[bool], float],
) -> Settings:
    """What the user gave; or else what --from was trained with; or else the default."""
    from w2vcli.model import Model

    inherited: dict[str, Any] = {}
    if isinstance(earlier, Model):
        inherited = dataclasses.asdict(earlier.settings)
    elif earlier is not None:
        inherited = {"size": earlier.size}
    values = chosen | {
        name: value for name, value in inherited.items() if name not in PER_RUN and not given(name)
    }
    if values["alpha"] is None:
        values["alpha"] = default_alpha(values["cbow"])
    if values["min_alpha"] is None:
        values["min_alpha"] = default_min_alpha(values["alpha"])
    return Settings(**values)
