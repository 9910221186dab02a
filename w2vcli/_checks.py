"""Checks of the values that settings are given."""

from collections.abc import Collection

from w2vcli.errors import SettingsError


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise SettingsError(f"`{name}` must be one of {', '.join(choices)}, not {value!r}")
