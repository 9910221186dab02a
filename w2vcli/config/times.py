"""Times in event logs: the options that take a time, and the times that a model stores."""

import datetime
import numbers
import re
from typing import Any, NamedTuple

from w2vcli.errors import SettingsError

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
GAP = re.compile(r"[0-9]{1,20}(\.[0-9]{0,20})?(e[-+]?[0-9]{1,2})?[smhdw]?")


class EventTime(NamedTuple):
    """A value of an event log's `order_by` field, together with that field's name."""

    field: str
    meaning: str  # What the field holds, such as numbers, times (in nanoseconds) or text.
    value: int | float | str

    def is_like(self, other: "EventTime") -> bool:
        """Returns whether both times have the same field and meaning, and so can be compared."""
        return (self.field.casefold(), self.meaning) == (other.field.casefold(), other.meaning)

    def precedes(self, other: "EventTime") -> bool:
        """Returns whether this time is before `other`, or False if they cannot be compared."""
        value: Any = self.value
        return self.is_like(other) and bool(value < other.value)


class Period(NamedTuple):
    """The times of a log's first and last events.

    If the log is read with the option `since`, the period starts at the first event from then on.
    """

    first: EventTime
    last: EventTime

    def share_until(self, time: EventTime) -> float | None:
        """Returns the fraction of this period, from 0 to 1, that has elapsed at `time`.

        The result is None if the times cannot be compared, or if they are text and `time` lies
        within the period.
        """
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
    """Converts the number, date or time in the option `name` to its command-line form.

    Raises:
        SettingsError: The value is blank, or has another type.
    """
    is_plain = isinstance(value, str | numbers.Number | datetime.date | datetime.time)
    if not (is_plain or type(value).__name__ == "datetime64") or not (text := str(value).strip()):
        raise SettingsError(f"`{name}` must be a number, a time or text, not {value!r}")
    return text


def gap_as_text(name: str, value: object) -> str | None:
    """Converts a `session_gap` to text such as "30m". Returns None for "none".

    Raises:
        SettingsError: The value is not a duration or a number.
    """
    if isinstance(value, datetime.timedelta):
        value = f"{value.total_seconds()}s"
    if (text := str(value).strip()) == "none":
        return None
    if not GAP.fullmatch(text):
        raise SettingsError(
            f"`{name}` must be a duration such as 90s, 30m, 2h, 7d or 1w, a number in the unit of "
            f"the `order_by` field, or none; not {value!r}"
        )
    return text
