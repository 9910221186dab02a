"""Decides how to sort an event log: by the order column's type, or by parsing its text.

`spellings.py` lists the formats of numbers and times that are recognised in text.
"""

from typing import NamedTuple

from w2vcli.basics.escapes import examples
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.events.spellings import (
    DAY_FIRST,
    MONTH_FIRST,
    RIVALS,
    SHORT_YEAR_FIRST,
    SPELLINGS,
    SURE_ZONE,
    by_pattern,
)
from w2vcli.corpus.tables.clock import PLAIN_NAME
from w2vcli.corpus.tables.part import TEXT_ORDER, Order
from w2vcli.corpus.tables.typed import NUMBERS, TIMES
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.files.database import Database, QueryError

SAMPLE = 1000  # A format is tried on this many values before it is tried on the whole column.
DISTINCT = "(SELECT DISTINCT place FROM texts)"
GIVE_A_PATTERN = "give the strptime pattern, such as %d/%m/%Y, as `order_format`"


class SortKey(NamedTuple):
    """The SQL expression that sorts events."""

    sql: str
    meaning: str  # What the values are, such as numbers, times or text.
    spelling: str | None = None  # For an order column of text, the SQL that parses `place`.


def column_for(order: Order) -> str:
    """Returns the name of the log's column for order values of this type."""
    return "place" if order == TEXT_ORDER else f'"{order.kind}"'


def sort_key(db: Database, orders: list[Order], reading: ReadingJob) -> SortKey | None:
    """Returns the key that sorts the view `events`, or None if the view is empty.

    Args:
        db: The database that has the view.
        orders: The types that the order column has in the log's tables.
        reading: Supplies `order_by`, `order_format` and the options that cut by time.

    Raises:
        W2VError: The values cannot be parsed, are ambiguous, or cannot be compared across tables.
        SettingsError: `order_format` is not a valid pattern.
    """
    field = reading.order_by
    keys = []
    spelling = None
    for order in orders:
        if not db.run(f"SELECT 1 FROM events WHERE {column_for(order)} IS NOT NULL LIMIT 1"):
            continue
        if order == TEXT_ORDER:
            spelling, meaning = _Text(db, reading).key()
            keys.append(SortKey(spelling, meaning))
        else:
            keys.append(SortKey(column_for(order), order.meaning))
    meanings = list(dict.fromkeys(key.meaning for key in keys))
    if meanings[1:]:
        raise W2VError(
            f"`order_by`: {field!r} holds {meanings[0][:100]} in one table and "
            f"{meanings[1][:100]} in another, which cannot be sorted together"
        )
    if reading.order_format and orders and TEXT_ORDER not in orders:
        warn(f"{field!r} is not text and is sorted by its type, so `order_format` was ignored")
    sql = f"coalesce({', '.join(key.sql for key in keys)})"
    return SortKey(sql, meanings[0], spelling) if keys else None


def refuse_disorder(db: Database, orders: list[Order], groups: str, clock: str) -> None:
    """Checks that a log without `order_by` is already in time order within each group.

    A column such as "watch_time" may hold durations instead of times. Numeric values up to 1e7 are
    therefore left out of the check, unless the column's name clearly means a point in time, such as
    "timestamp" (see `PLAIN_NAME`). A column of text fails only if it is out of order in every
    likely format.

    Args:
        db: The database that has the view `events`.
        orders: The types that the time column has in the log's tables.
        groups: The columns that identify a group, as SQL.
        clock: The name of the time column.

    Raises:
        W2VError: An event has an earlier time than the previous event of its group.
    """

    def goes_back(key: str, meaning: str) -> bool:
        is_time = meaning != NUMBERS or PLAIN_NAME.fullmatch(clock.strip())
        timed = (
            f"SELECT *, {key} AS time FROM events WHERE time {'NOTNULL' if is_time else '> 1e7'}"
        )
        before = f"lag(time) OVER (PARTITION BY {groups} ORDER BY number)"
        return bool(db.run(f"FROM ({timed}) QUALIFY time < {before} LIMIT 1"))

    for order in orders:
        keys = {column_for(order): order.meaning}
        if order == TEXT_ORDER:
            keys = _Text(db, ReadingJob()).likely_spellings()
        if keys and all(goes_back(*key) for key in keys.items()):
            raise W2VError(
                f"the rows of a group are not in the order of the column {clock!r}; use "
                f"`order_by={clock!r}`, or `order_by='none'` to keep the file's order"
            )


class _Text:
    """Finds the format of an order column of text.

    In this class, a `key` is a candidate sort key: the SQL expression that parses the column in one
    format, which `spellings.py` calls a spelling.
    """

    def __init__(self, db: Database, reading: ReadingJob) -> None:
        self._db = db
        self._format = reading.order_format
        self._needs_values = bool(reading.session_gap or reading.before or reading.since)
        self._field = f"`order_by`: {reading.order_by!r}"
        db.run("CREATE VIEW texts AS SELECT place FROM events WHERE place IS NOT NULL")
        db.run(f"CREATE TABLE sample AS FROM texts LIMIT {SAMPLE}")

    def key(self) -> tuple[str, str]:
        """Returns the SQL expression that sorts the values, and their meaning, such as times.

        Raises:
            W2VError: No format fits every value, or the values are ambiguous.
            SettingsError: `order_format` is not a valid pattern.
        """
        if self._format == "text":
            return "place", "text"
        if self._format:
            return self._key_by_pattern(self._format), TIMES
        for key, meaning in SPELLINGS.items():
            if self._fits(key):
                if meaning == TIMES:
                    self._refuse_doubtful_dates(key)
                self._refuse_rivals(key, meaning)
                return key, meaning
        raise self._unreadable()

    def likely_spellings(self) -> dict[str, str]:
        """Returns the formats that parse over half the sample, best first, with their meanings."""
        counts = ", ".join(f"count({key}) / greatest(count(*), 1)" for key in SPELLINGS)
        [shares] = self._db.run(f"SELECT {counts} FROM sample")
        ranked = sorted(zip(shares, SPELLINGS, strict=True), key=lambda pair: -pair[0])
        return {key: SPELLINGS[key] for share, key in ranked if share > 0.5}

    def _misfit(self, key: str, rows: str = "texts") -> str | None:
        """Returns a value that `key` cannot parse, or None if `key` parses all values."""
        found = self._db.run(f"SELECT place FROM {rows} WHERE {key} IS NULL LIMIT 1")
        return found[0][0] if found else None

    def _fits(self, key: str) -> bool:
        return not self._misfit(key, "sample") and not self._misfit(key)

    def _key_by_pattern(self, pattern: str) -> str:
        try:
            misfit = self._misfit(key := by_pattern(pattern))
        except QueryError as error:
            raise SettingsError(
                f"`order_format` is not a strptime pattern that DuckDB knows: {error}"
            ) from None
        if "%Z" in pattern and (zone := self._misfit(SURE_ZONE)):
            raise W2VError(
                f"{self._field} holds {zone!r}, whose time zone name can have several meanings; "
                "write the zone as an offset and use %z, or write a full name such as Europe/London"
            )
        if misfit:
            raise W2VError(
                f"{self._field} holds {misfit!r}, which does not fit `order_format` {pattern!r}"
            )
        return key

    def _refuse_doubtful_dates(self, key: str) -> None:
        """Refuses ambiguous dates, such as 01/02/03, if the ambiguity would change the result."""
        if key == DAY_FIRST and self._fits(MONTH_FIRST):
            self._require_one_reading(key, MONTH_FIRST, _first("its day or its month"))
        if self._fits(SHORT_YEAR_FIRST):
            # Nearly any date with a two-digit year also parses with the year first. If the days 01
            # to 31 are misread as the years 2001 to 2031, the dates cover decades. So year-first is
            # plausible only if it gives the shorter time span.
            spans = ", ".join(f"max({k}) - min({k})" for k in (key, SHORT_YEAR_FIRST))
            [(span, rival_span)] = self._db.run(f"SELECT {spans} FROM {DISTINCT}")
            if rival_span < span:
                self._require_one_reading(key, SHORT_YEAR_FIRST, _first("its day or its year"))

    def _refuse_rivals(self, key: str, meaning: str) -> None:
        for rival in RIVALS[meaning]:
            if self._fits(rival.sql):
                self._require_one_reading(key, rival.sql, rival.doubt, rival.is_as_likely)

    def _require_one_reading(
        self, key: str, rival: str, doubt: str, is_as_likely: bool = True
    ) -> None:
        """Raises W2VError if parsing the values with `rival` instead of `key` changes the result.

        A different sort order always changes the result. If both formats sort the events alike, the
        parsed values matter only when `before`, `since` or `session_gap` is set. Differing values
        are then an error if `is_as_likely` is true, which means that `rival` is as plausible as
        `key`. `doubt` completes the message, after "which may".
        """
        if self._needs_values and is_as_likely:
            differs = f"WHERE {key} <> {rival}"
        else:
            differs = f"QUALIFY rank() OVER (ORDER BY {key}) <> rank() OVER (ORDER BY {rival})"
        if found := self._db.run(f"SELECT place FROM {DISTINCT} {differs} LIMIT 1"):
            raise W2VError(f"{self._field} holds values such as {found[0][0]!r}, which may {doubt}")

    def _unreadable(self) -> W2VError:
        """Returns the error for a column that no known format fits."""
        if likely := self.likely_spellings():
            key, meaning = next(iter(likely.items()))
            return W2VError(
                f"{self._field} holds {meaning}, but also {self._misfit(key)!r}, which cannot be "
                "sorted among them; correct that value or leave it empty, or give `order_format`"
            )
        values = [value for (value,) in self._db.run("SELECT DISTINCT * FROM sample ORDER BY 1")]
        return W2VError(
            f"{self._field} holds values that w2v cannot read as numbers or times. For times, "
            f"{GIVE_A_PATTERN}. `order_format='text'` sorts them as text: {examples(values[:6])}"
        )


def _first(parts: str) -> str:
    return f"have {parts} first; {GIVE_A_PATTERN}"
