"""Validates the values of settings.

A check takes the setting's `name`, for the error message, and its `value`. It raises SettingsError
if the value is invalid, and otherwise returns the value as a plain Python type. For example, a
NumPy integer becomes an int.
"""

import math
import numbers
from collections.abc import Collection
from typing import Any

from w2vcli.errors import SettingsError


def choice(name: str, value: str, choices: Collection[str]) -> str:
    """Accepts one of the strings in `choices`."""
    if value not in choices:
        raise SettingsError(f"`{name}` must be one of {', '.join(choices)}, not {value!r}")
    return str(value)


def flag(name: str, value: object) -> bool:
    """Accepts True, False, and values that equal them, such as 0 and 1."""
    if value not in (True, False):  # bool() would treat the string "no" as True.
        raise SettingsError(f"`{name}` must be True or False, not {value!r}")
    return bool(value)


def text(name: str, value: object) -> str:
    """Accepts any string except the empty one."""
    if not (isinstance(value, str) and value):
        raise SettingsError(f"`{name}` must be a non-empty string, not {value!r}")
    return value


def whole(name: str, value: Any, least: float = 1, most: float = math.inf) -> int:
    """Accepts an integer from `least` to `most`, inclusive."""
    if not isinstance(value, numbers.Integral):
        raise SettingsError(f"`{name}` must be a whole number, not {value!r}")
    _within(name, int(value), least, most)
    return int(value)


def real(name: str, value: Any, least: float = 0, most: float = math.inf) -> float:
    """Accepts a finite number from `least` to `most`, inclusive."""
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise SettingsError(f"`{name}` must be a finite number, not {value!r}")
    _within(name, float(value), least, most)
    return float(value)


def amount(name: str, value: Any) -> float:
    """Accepts any number from 0 up. Infinity gives a threshold or delay that is never reached."""
    return math.inf if value == math.inf else real(name, value)


def needs(name: str, used: object, other: str, other_used: object) -> None:
    """Checks that the setting `name` is used only together with the setting `other`.

    Raises:
        SettingsError: `used` is true, and `other_used` is false.
    """
    if used and not other_used:
        raise SettingsError(f"`{name}` needs `{other}`")


def _within(name: str, value: float, least: float, most: float) -> None:
    if not least <= value <= most:
        bound = f"at least {least:,}" if value < least else f"at most {most:,}"
        raise SettingsError(f"`{name}` must be {bound}, not {value}")
