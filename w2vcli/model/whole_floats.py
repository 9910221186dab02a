"""Matches ids that are written as integers in one place and as floats in another: 7 and 7.0.

pandas writes a column of ids as floats if one id is missing. If one input has both 7 and 7.0, the
two are treated as one id. If it has only one spelling, the id keeps that spelling. When an id is
looked up in a model or corpus and is not found, its other spelling is tried.
"""

import re
from collections.abc import Container

ENDING = ".0"
PATTERN = r"-?[0-9]+\.0"  # DuckDB can use this pattern too.
_EITHER = re.compile(r"-?[0-9]+(\.0)?")
_ON_A_LINE = re.compile(f"^{PATTERN}$", re.MULTILINE)


def other_spelling(token: str) -> str | None:
    """Returns "7.0" for "7", "7" for "7.0", and None if the token is not a whole number."""
    if not (found := _EITHER.fullmatch(token)):
        return None
    return token.removesuffix(ENDING) if found[1] else token + ENDING


def as_whole(token: str) -> str:
    """Returns "7" for "7.0". A token of any other form is returned unchanged."""
    return (token.endswith(ENDING) and other_spelling(token)) or token


def as_known(token: str, known: Container[str]) -> str:
    """Returns the token's other spelling if only that spelling is in `known`, or else the token."""
    other = None if token in known else other_spelling(token)
    return other if other and other in known else token


def floats_in(lines: str) -> list[str]:
    """Returns the tokens of the form "7.0" in a text that has one token on each line."""
    return _ON_A_LINE.findall(lines) if f"{ENDING}\n" in lines else []
