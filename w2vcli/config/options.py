"""Declares an option once, as a field of a dataclass.

Its flag, its keyword, its help and its check all follow from that field.
"""

import dataclasses
from typing import Any

from w2vcli.config import checks

Option = dataclasses.Field[Any]


def option(default: Any, help: str, *bounds: float, **details: Any) -> Any:
    """Declares an option. A number has `bounds`: the least value, and perhaps the largest.

    Args:
        details: `choices`, or a function `check` that returns the value in its normal form.
            `flags`, `metavar`, `path` ("input" or "output") and `multiple` shape the flag.
            `shown` describes a default that depends on other options.
            Any others are marks, which the declaring class explains.
    """
    return dataclasses.field(default=default, metadata={"help": help, "bounds": bounds, **details})


def switch(help: str) -> Any:
    """Declares an option that is off by default and is never inherited, so it needs no --no-."""
    return option(False, help, is_one_way=True)


def options_of(group: Any, mark: str = "help") -> dict[str, Option]:
    """Returns the options of a dataclass, or those that have this mark."""
    return {field.name: field for field in dataclasses.fields(group) if field.metadata.get(mark)}


def checked(field: Option, value: Any) -> Any:
    """Checks an option's value, and returns it in its normal form."""
    details = field.metadata
    if value is None and field.default is None:
        return None
    if "check" in details:
        return details["check"](field.name, value)
    if "choices" in details:
        return checks.choice(field.name, value, details["choices"])
    if field.type in (bool, bool | None):
        return checks.flag(field.name, value)
    if details["bounds"]:
        check = checks.whole if field.type in (int, int | None) else checks.real
        return check(field.name, value, *details["bounds"])
    return value if "path" in details else checks.text(field.name, value)


def check_all(group: Any) -> None:
    """Checks every option of a frozen dataclass, and leaves it in its normal form."""
    values = vars(group)
    values.update({name: checked(field, values[name]) for name, field in options_of(group).items()})
