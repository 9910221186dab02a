"""The package's errors and warnings. A message names the file, the place, the cause and the cure.

A message writes a setting in backticks, as in Python. The command line shows its flag in place of
that.
"""

import importlib
import warnings
from types import ModuleType


class W2VError(Exception):
    """Bad data, or a run that failed."""


class SettingsError(W2VError):
    """Settings that are out of range, or that cannot be combined."""


class WrongKind(SettingsError, TypeError):
    """An argument is a kind of object that the function does not take."""

    def __init__(self, message: str, *given: object) -> None:
        kinds = (f"; got {type(value).__name__}" for value in given)
        super().__init__(message + "".join(kinds))


class W2VWarning(UserWarning):
    """Something that the user should know, though the work goes on."""


def warn(message: str) -> None:
    warnings.warn(message, W2VWarning, stacklevel=2)


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise W2VError(
            f"this needs {module.partition('.')[0]} ({error}); "
            f"in the w2vcli source folder, run: pip install '.[{extra}]'"
        ) from error
