"""Makes an option of `w2v train` from each field of `Settings`."""

import dataclasses
from collections.abc import Callable
from typing import Any

import click

from w2vcli.cli.options import Command
from w2vcli.config.settings import Settings

# These flags differ from their setting's name.
_FLAGS = {
    "cbow": ["--cbow/--skip-gram"],
    "epochs": ["--iter", "--epochs"],
}
# These defaults depend on other settings.
_DEFAULTS = {
    "alpha": "0.05; 0.025 for skip-gram without subwords",
    "min_alpha": "alpha / 10,000",
    "noise_sharing": "1 to 8, by the vocabulary",
}
_TEXTS = {"subwords": "MIN-MAX", "ends": "A,B", "weight": "NAME"}


def _option(setting: dataclasses.Field[Any]) -> Callable[[Command], Command]:
    name = setting.name
    choices = setting.metadata.get("choices")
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
