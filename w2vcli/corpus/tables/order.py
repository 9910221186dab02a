"""Decides how the events of a log are sorted: by their column's type, or by what its text says."""

import re
from typing import NamedTuple

from w2vcli.corpus.tables.part import TEXT_ORDER, Order
from w2vcli.corpus.tables.spellings import (
    DAY_FIRST,
    MONTH_FIRST,
    SHORT_YEAR_FIRST,
    SPELLINGS,
    by_pattern,
)
from w2vcli.corpus.tables.typed import TIMES
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.escapes import examples
from w2vcli.files.database import Database, QueryError
from w2vcli.reading import Reading

SAMPLE = 1000
DISTINCT = "(SELECT DISTINCT place FROM texts)"
GIVE_A_PATTERN = "give its strptime pattern, such as %d/%m/%Y, as `order_format`"
LIKE_A_TIME = re.compile(
    r"\d:\d\d"
    r"|^(\d{4}\W{1,2}\d\d?\W{1,2}\d\d?|\d\d?\W{1,2}\d\d?\W{1,2}\d{4})(?!\d)"
    r"|\d\s*[年년]|\d\s*[ap]\.?m\b"
    r"|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W+\d",
    re.IGNORECASE,
)


class SortKey(NamedTuple):
    sql: str
    meaning: str  # This says what its values are.
    spelling: str | None = None  # If they came as text, this SQL reads such a `place`.


def column_for(order: Order) -> str:
    """Returns the name of the log's column for order values of this type."""
    return "place" if order == TEXT_ORDER else f'"{order.kind}"'


def sort_key(db: Database, orders: list[Order], reading: Reading) -> SortKey | None:
    """Returns what sorts `events`, if there are any. Their tables had these order columns."""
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
        warn(f"{field!r} has a type with an order of its own, so `order_format` was not needed")
    sql = f"coalesce({', '.join(key.sql for key in keys)})"
    return SortKey(sql, meanings[0], spelling) if keys else None


class _Text:
    """The order values that came as text."""

    def __init__(self, db: Database, reading: Reading) -> None:
        self._db = db
        self._format = reading.order_format
        self._needs_values = bool(reading.session_gap or reading.before or reading.since)
        self._field = f"`order_by`: {reading.order_by!r}"
        db.run("CREATE VIEW texts AS SELECT place FROM events WHERE place IS NOT NULL")
        db.run(f"CREATE TABLE sample AS FROM texts LIMIT {SAMPLE}")

    def key(self) -> tuple[str, str]:
        """Returns the SQL expression that sorts them, and what they are."""
        if self._format == "text":
            return "place", "text"
        if self._format:
            return self._key_by_pattern(self._format), TIMES
        for key, meaning in SPELLINGS.items():
            if self._fits(key):
                if meaning == TIMES:
                    self._refuse_doubtful_dates(key)
                return key, meaning
        self._refuse_misfits()
        self._accept_text_order()
        return "place", "text"

    def _misfit(self, key: str, rows: str = "texts") -> str | None:
        found = self._db.run(f"SELECT place FROM {rows} WHERE {key} IS NULL LIMIT 1")
        return found[0][0] if found else None

    def _fits(self, key: str) -> bool:
        return not self._misfit(key, "sample") and not self._misfit(key)

    def _key_by_pattern(self, pattern: str) -> str:
        try:
            misfit = self._misfit(key := by_pattern(pattern))
        except QueryError as error:
            raise SettingsError(f"`order_format` is no strptime pattern: {error}") from None
        if misfit:
            raise W2VError(
                f"{self._field} holds {misfit!r}, which does not fit `order_format` {pattern!r}"
            )
        return key

    def _refuse_doubtful_dates(self, key: str) -> None:
        """Refuses dates that can be read in another way, if that would change the result."""
        if key == DAY_FIRST and self._fits(MONTH_FIRST):
            self._require_one_reading(key, MONTH_FIRST, "its day or its month")
        if self._fits(SHORT_YEAR_FIRST):
            # Nearly any such date fits. But days that are taken for years spread over decades.
            spans = ", ".join(f"max({k}) - min({k})" for k in (key, SHORT_YEAR_FIRST))
            [(span, rival_span)] = self._db.run(f"SELECT {spans} FROM {DISTINCT}")
            if rival_span < span:
                self._require_one_reading(key, SHORT_YEAR_FIRST, "its day or its year")

    def _require_one_reading(self, key: str, rival: str, doubt: str) -> None:
        if self._needs_values:
            differs = f"WHERE {key} <> {rival}"
        else:
            differs = f"QUALIFY rank() OVER (ORDER BY {key}) <> rank() OVER (ORDER BY {rival})"
        if found := self._db.run(f"SELECT place FROM {DISTINCT} {differs} LIMIT 1"):
            raise W2VError(
                f"{self._field} holds dates such as {found[0][0]!r}, which may have {doubt} "
                f"first; {GIVE_A_PATTERN}"
            )

    def _refuse_misfits(self) -> None:
        """Refuses a column in which most values have one spelling, but not all."""
        counts = ", ".join(f"count({key}) / count(*)" for key in SPELLINGS)
        [shares] = self._db.run(f"SELECT {counts} FROM sample")
        if max(shares) > 0.5:
            key, meaning = list(SPELLINGS.items())[shares.index(max(shares))]
            raise W2VError(
                f"{self._field} holds {meaning}, but also {self._misfit(key)!r}, which cannot be "
                "sorted among them; mend that value or leave it empty, or give `order_format`"
            )

    def _accept_text_order(self) -> None:
        """Warns that text order is used. Times are refused, unless they are written to sort so."""
        values = [value for (value,) in self._db.run("SELECT DISTINCT * FROM sample ORDER BY 1")]
        times = [value for value in values if LIKE_A_TIME.search(value[:100])]
        if 2 * len(times) > len(values):
            shape = r"regexp_replace(place, '\d', '0', 'g')"
            shapes = self._db.run(f"SELECT DISTINCT {shape} FROM texts LIMIT 2")
            if len(shapes) > 1 or not shapes[0][0].startswith("0000"):
                raise W2VError(
                    f"{self._field} holds times such as {times[0]!r}, in a spelling that w2v does "
                    f"not know; {GIVE_A_PATTERN}, or `order_format='text'` to sort them as text"
                )
        warn(
            f"{self._field} is sorted as text, in the order {examples(values[:5])}; if that is "
            "right, say `order_format='text'`. For times, give their strptime pattern there"
        )
