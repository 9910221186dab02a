"""The one rule by which the ids 7 and 7.0 match. pandas writes ids as floats if one is missing.

Where the same id has both spellings, they are one id. Otherwise an id stays as it is written,
unless a model or a corpus knows only its other spelling.
"""

import re
from collections.abc import Container

ENDING = ".0"
PATTERN = r"-?[0-9]+\.0"  # DuckDB can use this pattern too.
_EITHER = re.compile(r"-?[0-9]+(\.0)?")
_ON_A_LINE = re.compile(f"^{PATTERN}$", re.MULTILINE)


def other_spelling(token: str) -> str | None:
    """Returns 7.0 for 7, 7 for 7.0, and None for a token that is no whole number."""
    if not (found := _EITHER.fullmatch(token)):
        return None
    return token.removesuffix(ENDING) if found[1] else token + ENDING


def as_whole(token: str) -> str:
    """Returns 7 for 7.0, and any other token as it is."""
    return (token.endswith(ENDING) and other_spelling(token)) or token


def as_known(token: str, known: Container[str]) -> str:
    """Returns the token, or its other spelling if only that one is known."""
    other = None if token in known else other_spelling(token)
    return other if other and other in known else token


def floats_in(lines: str) -> list[str]:
    """Returns the tokens such as 7.0, from a text that has one token on each line."""
    return _ON_A_LINE.findall(lines) if f"{ENDING}\n" in lines else []
