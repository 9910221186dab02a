"""Cuts an event log by time: at a given value of its order column, and at long pauses."""

from decimal import Decimal
from typing import Any

from w2vcli.corpus.tables.order import SortKey
from w2vcli.corpus.tables.part import TEXT_ORDER
from w2vcli.corpus.tables.spellings import DAY_FIRST, MONTH_FIRST, SPELLINGS
from w2vcli.corpus.tables.typed import NUMBERS, TIMES
from w2vcli.errors import W2VError, warn
from w2vcli.files.columns import literal
from w2vcli.files.database import Database
from w2vcli.reading import Reading
from w2vcli.times import SECONDS, EventTime, Period

NANOSECONDS = 10**9
TOO_LATE_FOR_SECONDS = 1e11  # As Unix seconds, this is after the year 5000.


class Timeline:
    """Makes the view `timed`: the `events` that `before` keeps, each with its `time`."""

    def __init__(self, db: Database, key: SortKey, reading: Reading) -> None:
        self._db = db
        self._key = key
        self._reading = reading
        self._column = f"{reading.order_by!r} holds {key.meaning[:100]}"
        self._all = f"(SELECT *, {key.sql} AS time FROM events)"
        is_kept = f"time < {self._bound('before', reading.before)}" if reading.before else "true"
        db.run(f"CREATE VIEW timed AS FROM {self._all} WHERE {is_kept}")
        # This SQL says whether an event is at or after `since`.
        self.is_since = (
            f"time >= {self._bound('since', reading.since)}" if reading.since else "true"
        )
        self.period = self._period()

    def sessions(self, groups: str) -> str:
        """Returns a query for `timed` with each event's `session`, counted from 1 in its group."""
        in_order = f"OVER (PARTITION BY {groups} ORDER BY time, number ROWS UNBOUNDED PRECEDING)"
        is_start = f"coalesce(time - lag(time) {in_order} > {self._gap()}, true)"
        return f"""(
            SELECT *, sum(is_start::INTEGER) {in_order} AS session
            FROM (SELECT *, {is_start} AS is_start FROM timed))"""

    def _period(self) -> Period:
        how = self._reading
        [ends] = self._db.run(f"SELECT min(time), max(time) FROM timed WHERE {self.is_since}")
        if ends[0] is None:
            [whole] = self._db.run(f"SELECT min(time), max(time) FROM {self._all}")
            cuts = {"at or after `since`": how.since, "`before`": how.before}
            wanted = " and ".join(f"{cut} {value}" for cut, value in cuts.items() if value)
            raise W2VError(
                f"no event is {wanted}: {how.order_by!r} runs from "
                f"{self._shown(whole[0])} to {self._shown(whole[1])}"
            )
        assert how.order_by
        values = (float(end) if isinstance(end, Decimal) else end for end in ends)
        return Period(*(EventTime(how.order_by, self._key.meaning, value) for value in values))

    def _bound(self, option: str, text: str) -> str:
        """Returns the option's value as an SQL constant that can be compared with `time`."""
        meaning = self._key.meaning
        if meaning == TEXT_ORDER.meaning:
            return literal(text)
        if meaning not in (NUMBERS, TIMES):
            raise W2VError(f"`{option}` needs numbers or times, and {self._column}")
        if (value := self._read(text, meaning, self._key.spelling)) is not None:
            return f"'{value}'::DOUBLE" if isinstance(value, float) else str(value)
        cure = "give one such as 2024-12-31 or 2024-12-31T18:00"
        if meaning == NUMBERS:
            time = self._read(text, TIMES)
            cure = f"in Unix seconds it is {time // NANOSECONDS}" if time else "give a number"
        raise W2VError(f"`{option}`: {self._column}, and {text!r} is not one of those; {cure}")

    def _read(self, text: str, meaning: str, own_spelling: str | None = None) -> Any:
        """Reads a value in the column's own spelling, or else in any that leaves no doubt."""
        spellings = [sql for sql, kind in SPELLINGS.items() if kind == meaning]
        plain = [sql for sql in spellings if sql not in (DAY_FIRST, MONTH_FIRST)]
        for sql in filter(None, [own_spelling, *plain]):
            [(value,)] = self._db.run(f"SELECT {sql} FROM (SELECT $text AS place)", text=text)
            if value is not None:
                return value
        return None

    def _gap(self) -> str:
        """Returns `session_gap` as an SQL constant in the unit of `time`."""
        text = self._reading.session_gap or ""
        has_unit = text[-1] in SECONDS
        length = Decimal(text[:-1]) * SECONDS[text[-1]] if has_unit else Decimal(text)
        if self._key.meaning == TIMES:
            if length and not has_unit:
                raise W2VError(f"`session_gap` needs a unit, as in {text}m, since {self._column}")
            length *= NANOSECONDS
        elif self._key.meaning != NUMBERS:
            raise W2VError(f"`session_gap` needs numbers or times, and {self._column}")
        elif has_unit and float(self.period.last.value) > TOO_LATE_FOR_SECONDS:
            warn(
                f"`session_gap` takes {self._reading.order_by!r} for seconds, but it has values "
                f"such as {self.period.last.value}; if those are milliseconds, give "
                f"`session_gap={1000 * length:.0f}`"
            )
        return str(int(length)) if length == int(length) else f"{length:e}"

    def _shown(self, value: Any) -> str:
        if self._key.meaning != TIMES:
            return str(value)
        [(text,)] = self._db.run("SELECT make_timestamp($us::BIGINT)::VARCHAR", us=value // 1000)
        return str(text)
