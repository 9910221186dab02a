"""Checks of the values that settings are given. Each returns the value as a plain Python type."""

import math
import numbers
from collections.abc import Collection
from typing import Any

from w2vcli.errors import SettingsError


def choice(name: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise SettingsError(f"`{name}` must be one of {', '.join(choices)}, not {value!r}")
    return str(value)


def flag(name: str, value: object) -> bool:
    if value not in (True, False):  # bool() would take "no" for true.
        raise SettingsError(f"`{name}` must be True or False, not {value!r}")
    return bool(value)


def text(name: str, value: object) -> str:
    if not (isinstance(value, str) and value):
        raise SettingsError(f"`{name}` must be text that is not empty, not {value!r}")
    return value


def whole(name: str, value: Any, least: float = 1, most: float = math.inf) -> int:
    if not isinstance(value, numbers.Integral):
        raise SettingsError(f"`{name}` must be a whole number, not {value!r}")
    _within(name, int(value), least, most)
    return int(value)


def real(name: str, value: Any, least: float = 0, most: float = math.inf) -> float:
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise SettingsError(f"`{name}` must be a finite number, not {value!r}")
    _within(name, float(value), least, most)
    return float(value)


def amount(name: str, value: Any) -> float:
    """Accepts any number from 0 up, and infinity, which stands for "never"."""
    return math.inf if value == math.inf else real(name, value)


def needs(name: str, used: object, other: str, other_used: object) -> None:
    """Refuses a setting that is used without another one that it depends on."""
    if used and not other_used:
        raise SettingsError(f"`{name}` needs `{other}`")


def _within(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        bound = f"at least {least:,}" if value < least else f"at most {most:,}"
        raise SettingsError(f"`{name}` must be {bound}, not {value}")
