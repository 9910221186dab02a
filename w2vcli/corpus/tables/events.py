"""Reads an event log, in which the sorted rows of each group or session are a sentence."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter

from w2vcli.corpus.advice import two_spellings
from w2vcli.corpus.sources import GAP
from w2vcli.corpus.tables.order import column_for, sort_key
from w2vcli.corpus.tables.part import TEXT_ORDER, Order, Part, Wanted
from w2vcli.corpus.tables.timeline import Timeline
from w2vcli.errors import warn
from w2vcli.files.database import Database, Row
from w2vcli.reading import Reading
from w2vcli.times import Period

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
    orders = _fill_log(db, parts, ["token", *keys], bool(reading.order_by))
    present = [f"{column} IS NOT NULL" for column in ["token", *keys]]
    if orders:
        present.append(" OR ".join(f"{column_for(order)} IS NOT NULL" for order in orders))
    is_whole = " AND ".join(f"({condition})" for condition in present)
    db.run(f"CREATE VIEW events AS SELECT rowid AS number, * FROM log WHERE {is_whole}")
    fields = Wanted(reading).fields
    [(empty,)] = db.run(f"SELECT count(*) FROM log WHERE NOT ({is_whole})")
    if empty:
        warn(f"skipped {empty:,} row(s) in which {' or '.join(map(repr, fields))} is empty")
    for column, field in zip(["token", *keys], fields, strict=False):
        _warn_of_two_spellings(db, column, field)
    return orders


def _fill_log(db: Database, parts: Iterable[Part], columns: list[str], sorts: bool) -> list[Order]:
    """Copies all events into the table `log`. Returns the kinds of order column that they had.

    Each of their types gets a column of its own, so that no value is converted before the sort.
    """
    db.run(f"CREATE TABLE log ({', '.join(f'{column} VARCHAR' for column in columns)})")
    orders: list[Order] = []
    for part in parts:
        names = list(columns)
        values = [f"nullif(trim({column}), '')" for column in columns]
        if sorts:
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
    return orders


def _warn_of_two_spellings(db: Database, column: str, field: str) -> None:
    """Warns of ids such as 7 and 7.0. In a text file, no type says that they are one."""
    query = rf"""
        SELECT {column} FROM log WHERE ends_with({column}, '.0')
        AND regexp_full_match({column}, '-?\d+\.0')"""
    if db.run(f"{query} LIMIT 1") and (
        found := db.run(f"{query} AND {column}[:-3] IN (SELECT {column} FROM log) LIMIT 1")
    ):
        warn(f"{field!r} has {two_spellings(found[0][0])}")
