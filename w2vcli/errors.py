"""The package's errors and warnings.

A message names the file, the place in the file, the cause and the fix. A message writes a setting
in backticks and as Python spells it, such as `min_count`. The command line replaces that name with
the flag, such as --min-count.
"""

import importlib
import warnings
from types import ModuleType


class W2VError(Exception):
    """The base class of w2vcli's errors. Raised directly for bad data, or for a run that failed."""


class SettingsError(W2VError):
    """A setting is out of range, or some settings cannot be combined."""


class WrongKind(SettingsError, TypeError):
    """An argument has a type that the function does not accept.

    Args:
        message: What the function expects.
        given: The offending values. The type of each is added to the message, as in "; got int".
    """

    def __init__(self, message: str, *given: object) -> None:
        kinds = (f"; got {type(value).__name__}" for value in given)
        super().__init__(message + "".join(kinds))


class W2VWarning(UserWarning):
    """A problem that the user should know about, but that does not stop the work."""


def warn(message: str) -> None:
    """Issues the message as a W2VWarning, attributed to the caller's line."""
    warnings.warn(message, W2VWarning, stacklevel=2)


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports and returns an optional dependency.

    Args:
        module: The module to import, such as "matplotlib".
        extra: The pip extra of w2vcli that installs the module, such as "plot".

    Raises:
        W2VError: The import failed. The message gives the command that installs the extra.
    """
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise W2VError(
            f"this needs {module.partition('.')[0]} ({error}); "
            f"in the w2vcli source folder, run: pip install '.[{extra}]'"
        ) from error
