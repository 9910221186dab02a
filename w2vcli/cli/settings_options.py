"""The options of `w2v train` that make up the Settings."""

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from w2vcli.cli.options import Command, given
from w2vcli.settings import Settings, default_min_alpha

if TYPE_CHECKING:
    from w2vcli.model import Model
    from w2vcli.vectors import Vectors

PER_RUN = tuple(field.name for field in dataclasses.fields(Settings) if "per_run" in field.metadata)
# Where a flag is not just the setting's name, and where a default depends on other settings.
_FLAGS = {
    "cbow": ["--cbow/--skip-gram"],
    "epochs": ["--iter", "--epochs"],
    "shuffle": ["--shuffle/--no-shuffle"],
}
_DEFAULTS = {"alpha": "0.05 CBOW, 0.025 skip-gram", "min_alpha": "alpha / 10,000"}


def _option(setting: dataclasses.Field[Any]) -> Callable[[Command], Command]:
    name, choices = setting.name, setting.metadata.get("choices")
    return click.option(
        *_FLAGS.get(name, [f"--{name.replace('_', '-')}"]),
        name,
        type=click.Choice(choices) if choices else setting.type,
        is_flag=setting.type is bool,
        default=None if name in _DEFAULTS else setting.default,
        show_default=_DEFAULTS.get(name),
        help=setting.metadata["help"],
    )


OPTIONS = tuple(map(_option, dataclasses.fields(Settings)))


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
