"""Guesses which column of an event log says when each event happened."""

import re
from collections.abc import Mapping

# Under such a name even small numbers are times. Under the others they may be durations.
PLAIN_NAME = re.compile(r"((event|unix)[ _]?)?(time_?stamp|ts|(date_?)?time|date)", re.IGNORECASE)
LIKELY_NAME = re.compile(r"(?i:time|date|(?<![a-z])(ts|at|day|when)$)|[a-z](At|Ts)$")
# These are the dates of an item or of a user.
OTHER_NAME = re.compile(r"release|birth|expir|publish|regist|sign.?up|join|first|last", re.I)
DATE = re.compile(r"\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?!\d)")
LIST = "[]"
STAND_INS = (
    (r"\[\d*\]$|^((large_)?list|array)", LIST),
    (r"^(date|time(?!delta))", "2000-01-01"),
    (r"^(u?[a-z]*int(?!erval)|float|double|decimal)", "0"),
)


def likeliest_clock(examples: Mapping[str, str]) -> str | None:
    """Returns the name of that column, given a value of each."""

    def merit(name: str) -> tuple[bool, bool, bool]:
        is_plain = bool(PLAIN_NAME.fullmatch(name.strip()))
        return is_plain, bool(DATE.match(examples[name])), bool(LIKELY_NAME.search(name))

    single = [name for name, value in examples.items() if name and value != LIST]
    names = [name for name in single if any(merit(name)) and not OTHER_NAME.search(name)]
    return max(names, key=merit, default=None)


def examples_of(types: Mapping[str, object]) -> dict[str, str]:
    """Returns stand-ins for the values of typed columns. Structs are left out."""
    plain = {name: str(kind) for name, kind in types.items()}
    return {
        name: next((value for pattern, value in STAND_INS if re.search(pattern, kind, re.I)), "")
        for name, kind in plain.items()
        if not re.match("struct|map", kind, re.IGNORECASE)
    }
