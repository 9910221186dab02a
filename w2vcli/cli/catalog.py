"""Errors name a setting as Python does, `min_count=2`. A shell user reads --min-count 2."""

import re

import click

SETTING = re.compile(r"(?<![^\s(])`([a-z_]+)(?:='?([^`']*)'?)?`")
USUAL_NAMES = {"epochs": "iter", "from_": "from"}


def with_flags(message: str) -> str:
    def spell(setting: re.Match[str]) -> str:
        name = USUAL_NAMES.get(setting[1], setting[1]).replace("_", "-")
        flag = "-n" if name == "n" else f"--{name}"
        if not _is_flag(flag):  # so it is from the user's own text
            return setting[0]
        return flag if setting[2] is None else f"{flag} {setting[2]}"

    return SETTING.sub(spell, message)


def _is_flag(flag: str) -> bool:
    from w2vcli.cli.main import w2v

    context = click.Context(w2v)
    commands = (w2v.get_command(context, name) for name in w2v.list_commands(context))
    options = (option for command in commands if command for option in command.params)
    return any(flag in option.opts + option.secondary_opts for option in options)
