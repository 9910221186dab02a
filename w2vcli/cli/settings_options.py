"""The options of `w2v train` that make up the Settings."""

import dataclasses
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from w2vcli.cli.options import Command, given
from w2vcli.settings import Settings

if TYPE_CHECKING:
    from w2vcli.model import Model
    from w2vcli.vectors import Vectors

PER_RUN = tuple(field.name for field in dataclasses.fields(Settings) if "per_run" in field.metadata)
# Where a flag is not just the setting's name, and where a default depends on other settings.
_FLAGS = {
    "cbow": ["--cbow/--skip-gram"],
    "epochs": ["--iter", "--epochs"],
}
_DEFAULTS = {
    "alpha": "0.05; 0.025 for skip-gram without subwords",
    "min_alpha": "alpha / 10,000",
    "noise_sharing": "1 to 8, by the vocabulary",
}
_TEXTS = {"subwords": "MIN-MAX"}


def _option(setting: dataclasses.Field[Any]) -> Callable[[Command], Command]:
    name, choices = setting.name, setting.metadata.get("choices")
    flag = name.replace("_", "-")
    return click.option(
        *_FLAGS.get(name, [f"--{flag}/--no-{flag}" if setting.type is bool else f"--{flag}"]),
        name,
        type=click.Choice(choices) if choices else str if name in _TEXTS else setting.type,
        metavar=_TEXTS.get(name),
        is_flag=setting.type is bool,
        default=None if name in _DEFAULTS else setting.default,
        show_default=_DEFAULTS.get(name, setting.default is not False),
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
    from w2vcli.api.arguments import settings_from

    inheritable = set() if earlier is None else set(chosen) - set(PER_RUN)
    own = {name: value for name, value in chosen.items() if name not in inheritable or given(name)}
    return settings_from(own, earlier, default_alpha)
