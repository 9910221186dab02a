"""Guesses which column of an event log holds the event times. That column is called the clock."""

import re
from collections.abc import Mapping

# A column with a PLAIN_NAME holds times even if its values are small numbers. A column that only
# has a LIKELY_NAME may hold durations instead.
PLAIN_NAME = re.compile(r"((event|unix)[ _]?)?(time_?stamp|ts|(date_?)?time|date)", re.IGNORECASE)
LIKELY_NAME = re.compile(r"(?i:time|date|(?<![a-z])(ts|at|day|when)$)|[a-z](At|Ts)$")
# Columns with these names hold a date of an item or a user, not the time of the event.
OTHER_NAME = re.compile(r"release|birth|expir|publish|regist|sign.?up|join|first|last", re.I)
DATE = re.compile(r"\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?!\d)")
# `likeliest_clock` judges each column by an example value. For a column of lists, that value is
# this placeholder.
LIST = "[]"
STAND_INS = (
    (r"\[\d*\]$|^((large_)?list|array)", LIST),
    (r"^(date|time(?!delta))", "2000-01-01"),
    (r"^(u?[a-z]*int(?!erval)|float|double|decimal)", "0"),
)


def likeliest_clock(examples: Mapping[str, str]) -> str | None:
    """Returns the name of the column that most likely holds the event times, or None.

    `examples` maps each column's name to one of its values. The best evidence is a name such as
    "timestamp", then a value that looks like a date, and then a name such as "created_at".
    """

    def merit(name: str) -> tuple[bool, bool, bool]:
        is_plain = bool(PLAIN_NAME.fullmatch(name.strip()))
        return is_plain, bool(DATE.match(examples[name])), bool(LIKELY_NAME.search(name))

    single = [name for name, value in examples.items() if name and value != LIST]
    names = [name for name in single if any(merit(name)) and not OTHER_NAME.search(name)]
    return max(names, key=merit, default=None)


def examples_of(types: Mapping[str, object]) -> dict[str, str]:
    """Returns a made-up example value for each column, given the columns' types.

    For example, a date column gets "2000-01-01". Columns of structs and maps are left out.
    """
    plain = {name: str(kind) for name, kind in types.items()}
    return {
        name: next((value for pattern, value in STAND_INS if re.search(pattern, kind, re.I)), "")
        for name, kind in plain.items()
        if not re.match("struct|map", kind, re.IGNORECASE)
    }
