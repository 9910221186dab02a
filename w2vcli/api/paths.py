import os
from typing import TypeAlias

Path: TypeAlias = str | os.PathLike[str]


def paths_among(*given: object) -> list[str]:
    """Those of a call's arguments that name a file."""
    return [os.fspath(item) for item in given if isinstance(item, str | os.PathLike)]
