"""Decides how to sort the order column of an event log: as numbers, as times, or as text."""

from w2vcli.errors import W2VError
from w2vcli.files.database import Database

SAMPLE = 1000
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")


def _matching(pattern: str, value: str) -> str:
    return f"CASE WHEN regexp_full_match(place, '{pattern}') THEN {value} END"


def _dates(*days: str) -> str:
    """Returns SQL that parses these dates. It tries two-digit years first, or 24 would be 0024."""
    forms = [day.replace("%Y", y) + clock for day in days for y in ("%y", "%Y") for clock in CLOCKS]
    return f"try_strptime(replace(place, ',', ''), {forms})"


# Each expression is NULL for a value of another kind. The exact ones come first.
DAY_FIRST, MONTH_FIRST = _dates("%d/%m/%Y", "%d-%m-%Y"), _dates("%m/%d/%Y", "%m-%d-%Y")
KINDS = {
    _matching(r"[-+]?\d+", "try_cast(place AS BIGINT)"): "numbers",
    _matching(r"[-+]?\d+", "try_cast(place AS HUGEINT)"): "numbers",
    _matching(r"[-+]?[\d.]+([eE][-+]?\d+)?", "try_cast(place AS DOUBLE)"): "numbers",
    _matching(r"-?\d{1,3}(,\d{3})*(\.\d+)?", "replace(place, ',', '')::DOUBLE"): "numbers",
    _matching(r"-?\d+(,\d+)?", "replace(place, ',', '.')::DOUBLE"): "numbers",
    _matching(
        r"\d{4}[-/][\d/:. T-]*:[\d:.]*Z?|\d{4}[-/][\d/-]*", "try_cast(place AS TIMESTAMP_NS)"
    ): "times",
    _matching(r"\d{4}[-/].*", "try_cast(place AS TIMESTAMPTZ)"): "times",
    _matching(r"\d+:[\d:.]+", "try_cast(place AS INTERVAL)"): "times",
    _dates(
        "%d.%m.%Y", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d %Y", "%B %d %Y"
    ): "times",
    DAY_FIRST: "times",
    MONTH_FIRST: "times",
}


def sort_key(db: Database, field: str) -> str:
    """Returns the SQL expression by which the column `place` of `events` sorts."""

    def misfit(key: str, rows: str = "events") -> str | None:
        found = db.run(f"SELECT place FROM {rows} WHERE {key} IS NULL LIMIT 1")
        return found[0][0] if found else None

    db.run(f"CREATE TABLE sample AS SELECT place FROM events LIMIT {SAMPLE}")
    for key in KINDS:
        if not misfit(key, "sample") and not misfit(key):
            if key == DAY_FIRST and not misfit(MONTH_FIRST):
                _require_one_order(db, field)
            return key
    counts = ", ".join(f"count({key}) / count(*)" for key in KINDS)
    [shares] = db.run(f"SELECT {counts} FROM sample")
    if max(shares) > 0.5:
        key, kind = list(KINDS.items())[shares.index(max(shares))]
        raise W2VError(
            f"`order_by`: {field!r} holds {kind}, but also {misfit(key)!r}, which cannot be "
            "sorted among them; mend that value, or leave it empty"
        )
    return "place"


def _require_one_order(db: Database, field: str) -> None:
    query = f"""
        SELECT place FROM (SELECT DISTINCT place FROM events)
        QUALIFY rank() OVER (ORDER BY {DAY_FIRST}) <> rank() OVER (ORDER BY {MONTH_FIRST})
        LIMIT 1"""
    if ambiguous := db.run(query):
        [(value,)] = ambiguous
        raise W2VError(
            f"`order_by`: in {field!r}, a date such as {value!r} may have its day or its month "
            "first; write the dates as 2024-12-31"
        )
