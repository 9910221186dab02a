"""The subcommands of `w2v`, and their flags."""

import importlib
import re

import click

SETTING = re.compile(r"(?<![^\s(])`([a-z_]+)(?:='?([^`']*)'?)?`")
USUAL_NAMES = {"epochs": "iter", "from_": "from"}
JOBS = {
    "Prepare and train": ("build-vocab", "phrases", "train"),
    "Ask about words": ("neighbors", "analogy", "similarity", "cluster", "plot"),
    "Recommend items": ("predict", "evaluate"),
    "Work with texts and corpora": ("embed", "contrast", "compare"),
    "See what a model has learned": ("info", "diagnose", "paraphrase"),
    "Take vectors elsewhere": ("export",),
}
COMMANDS = tuple(name for names in JOBS.values() for name in names)


def load_command(name: str) -> click.Command:
    """Imports a subcommand, which is `command` in the module of its name."""
    command: click.Command = importlib.import_module(
        f"w2vcli.cli.commands.{name.replace('-', '_')}"
    ).command
    return command


def with_flags(message: str) -> str:
    """Rewrites the library's `min_count=2` in a message as the shell's --min-count 2."""

    def as_flag(setting: re.Match[str]) -> str:
        name = USUAL_NAMES.get(setting[1], setting[1]).replace("_", "-")
        flag = "-n" if name == "n" else f"--{name}"
        if setting[2] == "False":
            return f"--no-{name}"
        if not _is_flag(flag):  # The backticks belong to the user's own text.
            return setting[0]
        return flag if setting[2] is None else f"{flag} {setting[2]}"

    return SETTING.sub(as_flag, message)


def _is_flag(flag: str) -> bool:
    options = (option for name in COMMANDS for option in load_command(name).params)
    return any(flag in option.opts + option.secondary_opts for option in options)
