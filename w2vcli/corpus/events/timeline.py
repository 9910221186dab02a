"""Cuts an event log by time: at `before` and `since`, and at pauses longer than `session_gap`."""

from decimal import Decimal
from functools import cached_property
from typing import Any

from w2vcli.config.reading_job import ReadingJob
from w2vcli.config.times import SECONDS, EventTime, Period
from w2vcli.corpus.events.order import SortKey
from w2vcli.corpus.events.spellings import DAY_FIRST, MONTH_FIRST, SPELLINGS, by_pattern
from w2vcli.corpus.tables.part import TEXT_ORDER
from w2vcli.corpus.tables.typed import NUMBERS, TIMES
from w2vcli.errors import W2VError
from w2vcli.files.columns import literal
from w2vcli.files.database import Database

NANOSECONDS = 10**9
UNIX_SECONDS = (1e8, 4.2e9)  # Unix times in this range are the years 1973 to 2103.
UNIX_UNITS = {"seconds": 1, "milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
# The format of a date that is written as a number, such as 20241231, by its number of digits.
DIGIT_DATES = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


class Timeline:
    """Creates the view `timed`: the `events` earlier than `before`, with the sort key as `time`.

    Attributes:
        is_since: SQL that is true for an event at or after `since`. If `since` is not set, the SQL
            is true for every event.
        period: The times of the first and last events in `timed` for which `is_since` is true.

    Raises:
        W2VError: `before` or `since` does not suit the order column, or leaves no event.
    """

    def __init__(self, db: Database, key: SortKey, reading: ReadingJob) -> None:
        self._db = db
        self._key = key
        self._reading = reading
        self._column = f"{reading.order_by!r} holds {key.meaning[:100]}"
        self._all = f"(SELECT *, {key.sql} AS time FROM events)"
        is_kept = self._compared("<", "before", reading.before)
        db.run(f"CREATE VIEW timed AS FROM {self._all} WHERE {is_kept}")
        self.is_since = self._compared(">=", "since", reading.since)
        self.period = self._period()

    def sessions(self, groups: str) -> str:
        """Returns a subquery that adds a `session` column to `timed`, counted from 1 per group.

        `groups` lists the columns that identify a group, as SQL.

        Raises:
            W2VError: `session_gap` or its unit does not suit the order column.
        """
        in_order = f"OVER (PARTITION BY {groups} ORDER BY time, number ROWS UNBOUNDED PRECEDING)"
        time, gap = self._gap()
        is_start = f"coalesce({time} - lag({time}) {in_order} > {gap}, true)"
        return f"""(
            SELECT *, sum(is_start::INTEGER) {in_order} AS session
            FROM (SELECT *, {is_start} AS is_start FROM timed))"""

    def _period(self) -> Period:
        how = self._reading
        [ends] = self._db.run(f"SELECT min(time), max(time) FROM timed WHERE {self.is_since}")
        if ends[0] is None:
            cuts = {"at or after `since`": how.since, "`before`": how.before}
            wanted = " and ".join(f"{cut} {value}" for cut, value in cuts.items() if value)
            raise W2VError(f"no event is {wanted}: {self._span}")
        assert how.order_by
        values = (float(end) if isinstance(end, Decimal) else end for end in ends)
        return Period(*(EventTime(how.order_by, self._key.meaning, value) for value in values))

    @cached_property
    def _range(self) -> tuple[Any, Any]:
        [(first, last)] = self._db.run(f"SELECT min(time), max(time) FROM {self._all}")
        return first, last

    @property
    def _span(self) -> str:
        first, last = map(self._shown, self._range)
        return f"{self._reading.order_by!r} runs from {first} to {last}"

    @cached_property
    def _as_dates(self) -> str | None:
        """SQL for `time` in nanoseconds if all values are numbers like 20241231, or else None."""
        if self._key.meaning != NUMBERS:
            return None
        first, last = (f"{end:.0f}" for end in self._range)
        has_digits = len(first) == len(last) and len(last) in DIGIT_DATES
        if not (has_digits and "19" < first <= last < "21"):
            return None
        dates = by_pattern(DIGIT_DATES[len(last)]).replace("place", "time::BIGINT::VARCHAR")
        misfits = f"FROM {self._all} WHERE {dates} IS NULL OR time <> floor(time) LIMIT 1"
        return None if self._db.run(misfits) else dates

    @property
    def _unix_unit(self) -> str | None:
        """The unit in which all values are Unix times between 1973 and 2103, or else None."""
        first, last = map(float, self._range)
        low, high = UNIX_SECONDS
        return next((u for u, n in UNIX_UNITS.items() if low * n <= first <= last < high * n), None)

    def _compared(self, operator: str, option: str, text: str | None) -> str:
        """Returns SQL that compares `time` with `text`, the value of `option`; "true" if unset."""
        meaning = self._key.meaning
        if not text:
            return "true"
        if meaning == TEXT_ORDER.meaning:
            return f"time {operator} {literal(text)}"
        if meaning not in (NUMBERS, TIMES):
            raise W2VError(f"`{option}` needs numbers or times, but {self._column}")
        if (value := self._read(text, meaning, self._key.spelling)) is not None:
            if meaning == NUMBERS:
                self._require_magnitude(option, text, float(value))
            constant = f"'{value}'::DOUBLE" if isinstance(value, float) else value
            return f"time {operator} {constant}"
        fix = "give a time such as 2024-12-31 or 2024-12-31T18:00"
        if meaning == NUMBERS:
            fix = "give a number"
            if (time := self._read(text, TIMES)) and self._as_dates:
                return f"{self._as_dates} {operator} {time}"
            if time and (unit := self._unix_unit):
                return f"time {operator} {-(-time * UNIX_UNITS[unit] // NANOSECONDS)}"
        raise W2VError(
            f"`{option}`: {self._column}, but {text!r} cannot be compared with them; {fix}"
        )

    def _require_magnitude(self, option: str, text: str, bound: float) -> None:
        """Refuses a bound that is over ten times too large or too small for the column.

        Such a bound is probably in another unit, and would keep every event or none.
        """
        first, last = map(float, self._range)
        if bound > 10 * max(abs(first), abs(last), 1) or 0 < 10 * bound < first:
            raise W2VError(
                f"`{option}` is {text}, but {self._span}; write it in the column's own unit"
            )

    def _read(self, text: str, meaning: str, own_spelling: str | None = None) -> Any:
        """Returns `text` parsed in the column's format or in an unambiguous format, or None."""
        spellings = [sql for sql, kind in SPELLINGS.items() if kind == meaning]
        plain = [sql for sql in spellings if sql not in (DAY_FIRST, MONTH_FIRST)]
        for sql in filter(None, [own_spelling, *plain]):
            [(value,)] = self._db.run(f"SELECT {sql} FROM (SELECT $text AS place)", text=text)
            if value is not None:
                return value
        return None

    def _gap(self) -> tuple[str, str]:
        """Returns SQL for an event's time, and for `session_gap` in the same unit."""
        text, time = self._reading.session_gap or "", "time"
        has_unit = text[-1] in SECONDS
        length = Decimal(text[:-1]) * SECONDS[text[-1]] if has_unit else Decimal(text)
        if self._key.meaning not in (NUMBERS, TIMES):
            raise W2VError(f"`session_gap` needs numbers or times, but {self._column}")
        if self._key.meaning == TIMES or self._as_dates:
            if length and not has_unit:
                field = self._reading.order_by
                raise W2VError(f"`session_gap` needs a unit, as in {text}m: {field!r} holds times")
            time, length = self._as_dates or time, length * NANOSECONDS
        elif has_unit and (unit := self._unix_unit or "") != "seconds":
            plain = f"{length * UNIX_UNITS.get(unit, 1):f}"
            raise W2VError(
                f"`session_gap` has a unit, but {self._span}, and those numbers do not look like "
                "Unix times in seconds; give a plain number in the column's unit. If the column is "
                f"in {unit or 'seconds'}, `session_gap={plain}` is the same gap"
            )
        return time, str(int(length)) if length == int(length) else f"{length:e}"

    def _shown(self, value: Any) -> str:
        if self._key.meaning != TIMES:
            return str(value)
        [(text,)] = self._db.run("SELECT make_timestamp($us::BIGINT)::VARCHAR", us=value // 1000)
        return str(text)
