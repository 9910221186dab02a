"""The formats of numbers and times that are recognised in an order column of text.

A *spelling* is one such format, written as an SQL expression that parses the column `place`. The
expression gives NULL for a value in another format. Times are parsed to nanoseconds. For a format
that is not listed here, the user gives `order_format`.
"""

import re
from typing import NamedTuple

from w2vcli.corpus.tables.typed import NUMBERS, TIMES
from w2vcli.files.columns import literal

HALF_DAY_CLOCKS = (" %I:%M %p", " %I:%M:%S %p")
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", *HALF_DAY_CLOCKS)
# The timestamp formats of Apache's logs and of Twitter.
IN_LOGS = ("%d/%b/%Y:%H:%M:%S %z", "%a %b %d %H:%M:%S %z %Y")
# C's strptime has these codes, and DuckDB's does not.
SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y", "%e": "%d"}
# Hours behind UTC for the zone names that the email standard defines. Other names, such as BST, are
# ambiguous.
ZONES = {"EDT": 4, "EST": 5, "CDT": 5, "CST": 6, "MDT": 6, "MST": 7, "PDT": 7, "PST": 8}
ISO_DAY = r"\d{4}[-/]\d\d?[-/]\d\d?"
ISO_MINUTE = r"[ T]\d\d?:\d\d"
ISO_OFFSET = r"Z|[-+]\d\d(:?\d\d)?"


def by_pattern(pattern: str) -> str:
    """Returns SQL that parses `place` with a strptime pattern, to nanoseconds or to NULL."""
    pattern = re.sub("%.", lambda code: SHORTHANDS.get(code[0], code[0]), pattern)
    return _nanoseconds(f"try_strptime(place, {literal(pattern)})")


def _nanoseconds(time: str) -> str:
    return f"(epoch_us({time})::HUGEINT * 1000)"


def _matching(pattern: str, value: str) -> str:
    return f"CASE WHEN regexp_full_match(place, '{pattern}') THEN {value} END"


def _any_of(*forms: str) -> str:
    return _nanoseconds(f"try_strptime(replace(place, ',', ''), {list(forms)})")


def _dates(*days: str) -> str:
    """Returns SQL that parses dates in these formats, with or without a time of day.

    Two-digit years are tried first, because %Y would read 24 as the year 0024.
    """
    years = ("%y", "%Y")
    return _any_of(*(day.replace("%Y", y) + c for day in days for y in years for c in CLOCKS))


def _any_iso_time() -> str:
    """Returns SQL that parses an ISO time, with any time zone and up to nanosecond precision.

    The SQL first rewrites the text into a form that every version of DuckDB can cast.
    """
    text = rf"regexp_replace(place, '^({ISO_DAY}{ISO_MINUTE})([^:]|$)', '\1:00\2')"
    text = rf"regexp_replace(regexp_replace({text}, '[.,]\d+', ''), ' ([-+Z])', '\1')"
    for zone, hours in ZONES.items():
        text = f"replace({text}, ' {zone}', '-0{hours}')"
    # Add UTC to a time without a zone, or DuckDB's cast would use the previous row's zone.
    text = rf"regexp_replace({text}, '^{ISO_DAY}$', '\0 00:00:00')"
    text = rf"regexp_replace({text}, '^{ISO_DAY}{ISO_MINUTE}:\d\d$', '\0 UTC')"
    fraction = r"rpad(regexp_extract(place, '[.,](\d+)', 1), 9, '0')::BIGINT"
    zone = rf" ?({ISO_OFFSET})| (UTC|GMT|{'|'.join(ZONES)}|\w+/[\w/]+)"
    return _matching(
        rf"{ISO_DAY}({ISO_MINUTE}(:\d\d([.,]\d+)?)?({zone})?)?",
        f"{_nanoseconds(f'try_cast({text} AS TIMESTAMPTZ)')} + {fraction}",
    )


def _mail_time() -> str:
    """Returns SQL that parses email and HTTP dates. Weekday, seconds and comment are optional."""
    text = r"regexp_replace(place, '^[A-Za-z]{3},? +| *\(.*\)$', '', 'g')"
    for zone, hours in (ZONES | {"GMT": 0, "UTC": 0, "UT": 0}).items():
        text = f"regexp_replace({text}, ' {zone}$', ' -0{hours}00')"
    return _nanoseconds(f"try_strptime({text}, ['%d %b %Y %H:%M:%S %z', '%d %b %Y %H:%M %z'])")


def _interval(text: str) -> str:
    return _nanoseconds(f"try_cast({text} AS INTERVAL)")


# This gives NULL unless the value names an unambiguous zone: UTC, GMT or one like Europe/London.
SURE_ZONE = _matching(r".*(UTC|GMT|[A-Z][a-z]+/[A-Z]).*", "place")
DECIMAL_COMMA = _matching(r"-?\d+(,\d+)?", "replace(place, ',', '.')::DOUBLE")
DAY_FIRST, MONTH_FIRST = _dates("%d/%m/%Y", "%d-%m-%Y"), _dates("%m/%d/%Y", "%m-%d-%Y")
SHORT_YEAR_FIRST = _any_of(*(f"%y{mark}%m{mark}%d{clock}" for mark in "-/." for clock in CLOCKS))
# Maps each spelling to the kind of value that it gives: NUMBERS or TIMES. The first spelling that
# fits every value is used, so those that lose no precision, and those that are quick to parse, come
# first.
SPELLINGS = {
    _matching(r"[-+]?\d+", "try_cast(place AS BIGINT)"): NUMBERS,
    _matching(r"[-+]?\d+", "try_cast(place AS HUGEINT)"): NUMBERS,
    _matching(r"[-+]?[\d.]+([eE][-+]?\d+)?", "try_cast(place AS DOUBLE)"): NUMBERS,
    _matching(r"-?(0|[1-9]\d{0,2}(,\d{3})*)(\.\d+)?", "replace(place, ',', '')::DOUBLE"): NUMBERS,
    DECIMAL_COMMA: NUMBERS,
    # This cast ignores a UTC offset, so the pattern rejects values that have one.
    _matching(
        rf"{ISO_DAY}({ISO_MINUTE}(:\d\d(\.\d+)?Z?)?)?", "epoch_ns(try_cast(place AS TIMESTAMP_NS))"
    ): TIMES,
    _matching(
        rf"{ISO_DAY}{ISO_MINUTE}:\d\d(\.\d{{1,6}})?({ISO_OFFSET})",
        _nanoseconds("try_cast(place AS TIMESTAMPTZ)"),
    ): TIMES,
    _any_iso_time(): TIMES,
    # A value such as 59:30 is not matched: it is not a time of day, and may be minutes and seconds.
    _matching(r"([01]?\d|2[0-4]):\d\d|\d+:\d\d:[\d.]+", _interval("place")): TIMES,
    _matching(
        r"\d{4}\D.*", _any_of(*(f"%Y{mark}%m{mark}%d{c}" for mark in "-/." for c in CLOCKS))
    ): TIMES,
    _any_of(*IN_LOGS, *map(str.strip, HALF_DAY_CLOCKS)): TIMES,
    _mail_time(): TIMES,
    _dates("%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d %Y", "%B %d %Y"): TIMES,
    DAY_FIRST: TIMES,
    MONTH_FIRST: TIMES,
}


class Rival(NamedTuple):
    """A second format that may fit the same text: the number 12.2023 could be December 2023."""

    sql: str
    doubt: str  # The end of the error message, after "which may".
    # If False, the rival matters only if it sorts the values differently.
    is_as_likely: bool = False


def _as_dates(shape: str, pattern: str) -> Rival:
    doubt = (
        f"be dates; if they are, give `order_format={pattern!r}`; if they are numbers, save the "
        "table as Parquet with a numeric column"
    )
    return Rival(_matching(shape, by_pattern(pattern)), doubt)


_YEAR = r"(19|20)\d\d"
_IN_THOUSANDS = (
    "have a decimal mark or a thousands separator; write the numbers without thousands separators"
)
RIVALS = {
    NUMBERS: (
        Rival(_matching(r"-?\d{1,3}(,\d{3})?", DECIMAL_COMMA), _IN_THOUSANDS, is_as_likely=True),
        Rival(
            _matching(r"0|[1-9]\d{0,2}(\.\d{3})?", "replace(place, '.', '')::INT"), _IN_THOUSANDS
        ),
        _as_dates(rf"\d\d?\.{_YEAR}", "%m.%Y"),
        _as_dates(rf"{_YEAR}\.\d\d?", "%Y.%m"),
        _as_dates(r"\d\d\.\d\d", "%d.%m"),
        _as_dates(rf"\d\d{_YEAR}", "%m%Y"),
        _as_dates(rf"\d{{4}}{_YEAR}", "%d%m%Y"),
        _as_dates(rf"\d{{4}}{_YEAR}", "%m%d%Y"),
    ),
    TIMES: (
        Rival(
            _matching(r"\d+:[\d:.]+", _interval(r"regexp_replace(place, '^\d+:\d+$', '0:\0')")),
            "start with hours or minutes; write them all as H:M:S",
        ),
    ),
}
