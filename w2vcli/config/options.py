"""Lets each option be declared once, as a field of a dataclass.

The command-line flag, the Python keyword, the help text and the validation are all derived from
that field. The help text appears both in `--help` and in the docstrings of the public functions.
Like a message, it names another option as Python does, in backticks, and `--help` shows that name
as a flag.
"""

import dataclasses
from typing import Any

from w2vcli.config import checks

Option = dataclasses.Field[Any]


def option(default: Any, help: str, *bounds: float, **details: Any) -> Any:
    """Returns the dataclass field that declares an option.

    Args:
        default: The default value. If this is None, None is also accepted as a value.
        help: The option's description.
        bounds: For a number, the lowest value, and optionally the highest.
        details: Any of the following keywords.
            - `choices` lists the valid strings.
            - `check` is a function of the option's name and value, which validates the value and
              returns it in its normal form.
            - `flags`, `metavar`, `path` ("input" or "output") and `multiple` configure the flag.
            - `shown` describes a default that depends on other options or on the corpus. It appears
              in `--help` and in the docstrings. The Python signature then has the default None,
              unless `keeps_default` is True.
            - Any other keyword is a *mark*, by which `options_of` can select options. The module
              that declares the option explains its marks.
    """
    return dataclasses.field(default=default, metadata={"help": help, "bounds": bounds, **details})


def switch(help: str) -> Any:
    """Declares a boolean option that is off by default.

    Its flag has no --no- form. That form is needed only to override a True that comes from a model
    or a preset, and this option is never inherited.
    """
    return option(False, help, is_one_way=True)


def options_of(group: Any, mark: str = "help") -> dict[str, Option]:
    """Returns a dataclass's options by name. With `mark`, only the options that have that mark."""
    return {field.name: field for field in dataclasses.fields(group) if field.metadata.get(mark)}


def checked(field: Option, value: Any) -> Any:
    """Validates an option's value, and returns the value in its normal form.

    Raises:
        SettingsError: The value is invalid.
    """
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
    """Validates every option of a frozen dataclass, and replaces each value with its normal form.

    Raises:
        SettingsError: A value is invalid.
    """
    values = vars(group)
    values.update({name: checked(field, values[name]) for name, field in options_of(group).items()})
