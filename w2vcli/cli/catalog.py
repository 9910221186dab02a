"""Lists the subcommands of `w2v`, and rewrites the setting names in messages as flags."""

import importlib
import re

import click

# Matches a setting in a message, with or without a value: `min_count` or `min_count=2`.
SETTING = re.compile(r"(?<![^\s(])`([a-z_]+)(?:='?([^`']*)'?)?`")
USUAL_NAMES = {"epochs": "iter", "from_": "from"}  # These flags differ from their keywords.
# The headings of `w2v --help`, each with the subcommands that it lists.
JOBS = {
    "Prepare and train": ("build-vocab", "phrases", "train"),
    "Query word vectors": ("neighbors", "analogy", "similarity", "cluster", "plot"),
    "Recommend items and predict links": ("predict", "evaluate"),
    "Embed texts and compare corpora": ("embed", "contrast", "compare"),
    "Inspect a model": ("info", "diagnose", "paraphrase"),
    "Convert vectors": ("export",),
}
COMMANDS = tuple(name for names in JOBS.values() for name in names)


def load_command(name: str) -> click.Command:
    """Imports a subcommand: `build-vocab` is `command` in `commands/build_vocab.py`."""
    command: click.Command = importlib.import_module(
        f"w2vcli.cli.commands.{name.replace('-', '_')}"
    ).command
    return command


def with_flags(message: str) -> str:
    """Rewrites the settings in a library message as flags: `min_count=2` becomes --min-count 2."""

    def rewritten(setting: re.Match[str]) -> str:
        # If no such flag exists, this is quoted text from the user.
        is_setting = setting[2] == "False" or _is_flag(_flag_of(setting[1]))
        return _as_flag(setting) if is_setting else setting[0]

    return SETTING.sub(rewritten, message)


def help_with_flags(text: str) -> str:
    """Rewrites the settings in an option's help text as flags.

    Unlike `with_flags`, this loads no commands, so it can be called while a command is defined.
    """
    return SETTING.sub(_as_flag, text)


def _flag_of(keyword: str) -> str:
    name = USUAL_NAMES.get(keyword, keyword).replace("_", "-")
    return "-n" if name == "n" else f"--{name}"


def _as_flag(setting: re.Match[str]) -> str:
    flag, value = _flag_of(setting[1]), setting[2]
    if value == "False":
        return f"--no-{flag.lstrip('-')}"
    return flag if value is None else f"{flag} {value}"


def _is_flag(flag: str) -> bool:
    options = (option for name in COMMANDS for option in load_command(name).params)
    return any(flag in option.opts + option.secondary_opts for option in options)
