"""The times of events: how a caller gives one, the length of a pause, and what a model keeps."""

import datetime
import numbers
import re
from typing import Any, NamedTuple

from w2vcli.errors import SettingsError

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
GAP = re.compile(r"[0-9]{1,20}(\.[0-9]{0,20})?(e[-+]?[0-9]{1,2})?[smhdw]?")


class EventTime(NamedTuple):
    """A value of an event log's order column."""

    field: str
    meaning: str  # The column holds numbers, times or text. A time is in nanoseconds.
    value: int | float | str

    def is_like(self, other: "EventTime") -> bool:
        return (self.field.casefold(), self.meaning) == (other.field.casefold(), other.meaning)

    def precedes(self, other: "EventTime") -> bool:
        """Returns False also if the two cannot be compared."""
        value: Any = self.value
        return self.is_like(other) and bool(value < other.value)


class Period(NamedTuple):
    """The times of a log's first and last events. With `since`, of those from then on."""

    first: EventTime
    last: EventTime

    def share_until(self, time: EventTime) -> float | None:
        """Returns the share of this period that is not after `time`, if that can be told."""
        if time.precedes(self.first):
            return 0
        if not time.is_like(self.first):
            return None
        if not time.precedes(self.last):
            return 1
        values: list[Any] = [self.first.value, time.value, self.last.value]
        first, until, last = values
        return None if isinstance(first, str) else float((until - first) / (last - first))


def time_as_text(name: str, value: object) -> str:
    """Returns a number, a date or a time as the command line would give it."""
    is_plain = isinstance(value, str | numbers.Number | datetime.date | datetime.time)
    if not (is_plain or type(value).__name__ == "datetime64") or not (text := str(value).strip()):
        raise SettingsError(f"`{name}` must be a number, a time or text, not {value!r}")
    return text


def gap_as_text(name: str, value: object) -> str | None:
    """Checks a `session_gap`. Returns it as text such as 30m, or None for "none"."""
    if isinstance(value, datetime.timedelta):
        value = f"{value.total_seconds()}s"
    if (text := str(value).strip()) == "none":
        return None
    if not GAP.fullmatch(text):
        raise SettingsError(
            f"`{name}` is a time such as 90s, 30m, 2h, 7d or 1w, a number in the unit of the "
            f"`order_by` field, or none; not {value!r}"
        )
    return text
