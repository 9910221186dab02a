"""Reads an event log, in which the sorted rows of each group or session are a sentence."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter

from w2vcli.config.reading import Reading
from w2vcli.config.times import Period
from w2vcli.corpus.events.order import column_for, refuse_disorder, sort_key
from w2vcli.corpus.events.timeline import Timeline
from w2vcli.corpus.sources.files import GAP
from w2vcli.corpus.tables.part import TEXT_ORDER, Order, Part, Wanted
from w2vcli.errors import warn
from w2vcli.files.database import Database, Row

FETCHED_EVENTS = 1 << 16


def groups(
    db: Database, parts: Iterable[Part], reading: Reading, on_period: Callable[[Period], None]
) -> Iterator[Row]:
    """Yields each group's tokens and its name, in order of first appearance.

    With `since`, each comes in two parts: the tokens before that time, and the rest.
    """
    keys = [f"key{number}" for number in range(len(reading.groups))]
    orders = _load_events(db, parts, keys, reading)
    group = ", ".join(keys)
    kept = events = "events"
    columns, order = f"concat_ws(chr(0), {group}), token", "number"
    if key := sort_key(db, orders, reading):
        timeline = Timeline(db, key, reading)
        on_period(timeline.period)
        kept = events = "timed"
        order = "time, number"
        if reading.session_gap:
            events = timeline.sessions(group)
            columns = f"concat_ws(chr(0), {group}, session), token"
        if reading.since:
            columns += f", {timeline.is_since}"
    query = f"""
        SELECT {columns} FROM {events} JOIN (
            SELECT {group}, min(number) AS appears FROM {kept} GROUP BY {group}
        ) USING ({group}) ORDER BY appears, {order}"""
    rows = chain.from_iterable(db.batches(query, FETCHED_EVENTS))
    for name, sentence in groupby(rows, itemgetter(0)):
        for part in _in_two(list(sentence)) if reading.since else [sentence]:
            yield GAP + GAP.join(map(itemgetter(1), part)), name.replace(GAP, "/")


def _in_two(rows: list[Row]) -> list[Iterable[Row]]:
    earlier = sum(not is_since for _, _, is_since in rows)
    return [rows[:earlier], rows[earlier:]]


def _load_events(
    db: Database, parts: Iterable[Part], keys: list[str], reading: Reading
) -> list[Order]:
    """Makes the view `events` of the rows that lack no value. Returns their kinds of order."""
    orders, clock = _fill_log(db, parts, ["token", *keys], bool(reading.order_by))
    present = [f"{column} IS NOT NULL" for column in ["token", *keys]]
    if orders and not clock:
        present.append(" OR ".join(f"{column_for(order)} IS NOT NULL" for order in orders))
    is_whole = " AND ".join(f"({condition})" for condition in present)
    db.run(f"CREATE VIEW events AS SELECT rowid AS number, * FROM log WHERE {is_whole}")
    [(empty,)] = db.run(f"SELECT count(*) FROM log WHERE NOT ({is_whole})")
    if empty:
        fields = " or ".join(map(repr, Wanted(reading).fields))
        warn(f"skipped {empty:,} row(s) in which {fields} is empty")
    for key in keys:
        _give_one_spelling(db, key)
    if clock:
        refuse_disorder(db, orders, ", ".join(keys), clock)
    return [] if clock else orders


def _fill_log(
    db: Database, parts: Iterable[Part], columns: list[str], sorts: bool
) -> tuple[list[Order], str | None]:
    """Copies all events into the table `log`. Returns their kinds of order column, and any clock.

    Each type of order gets a column of its own, so that no value is converted before the sort.
    """
    db.run(f"CREATE TABLE log ({', '.join(f'{column} VARCHAR' for column in columns)})")
    orders: list[Order] = []
    clock = None
    for part in parts:
        names = list(columns)
        values = [f"nullif(trim({column}), '')" for column in columns]
        clock = clock or part.clock
        if sorts or part.clock:
            names.append(place := column_for(part.order))
            values.append(f"nullif(trim({place}), '')" if part.order == TEXT_ORDER else place)
            if part.order not in orders:
                orders.append(part.order)
                db.run(f"ALTER TABLE log ADD COLUMN IF NOT EXISTS {place} {part.order.kind}")
        with part.blamed():
            db.run(
                f"""INSERT INTO log ({", ".join(names)})
                SELECT {", ".join(values)} FROM ({part.query}) AS part({", ".join(names)})""",
                **part.parameters,
            )
    return orders, clock


def _give_one_spelling(db: Database, key: str) -> None:
    """Makes the groups 7 and 7.0 one, as `Counts.with_one_spelling` does for tokens."""
    is_float = rf"ends_with({key}, '.0') AND regexp_full_match({key}, '-?\d+\.0')"
    floats = f"FROM log WHERE {is_float}"
    if db.run(f"{floats} LIMIT 1") and db.run(
        f"{floats} AND {key}[:-3] IN (SELECT {key} FROM log) LIMIT 1"
    ):
        db.run(f"UPDATE log SET {key} = {key}[:-3] WHERE {is_float}")
