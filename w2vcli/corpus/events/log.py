"""Reads an event log, in which the sorted rows of each group or session form a sentence.

A *clock* is a column that looks like a timestamp, in a log that is read without `order_by`. A clock
does not sort the rows. It is used to check their order, and to find events with the same time.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter

from w2vcli.config.reading_job import ReadingJob
from w2vcli.config.times import Period
from w2vcli.corpus.events.moments import ALL_TIED, marked
from w2vcli.corpus.events.order import column_for, refuse_disorder, sort_key
from w2vcli.corpus.events.timeline import Timeline
from w2vcli.corpus.sources.files import GAP
from w2vcli.corpus.tables.part import TEXT_ORDER, Order, Part, Wanted
from w2vcli.errors import W2VError, warn
from w2vcli.files.database import Database, Row
from w2vcli.files.inputs import BOM
from w2vcli.model.vocabulary import SENTENCE_MARK
from w2vcli.model.whole_floats import ENDING, PATTERN

FETCHED_EVENTS = 1 << 16
# A clock is used to divide groups into moments only if at least this share of the groups with
# several events have two or more distinct timestamps. Otherwise the groups are treated as baskets,
# such as orders in a shop, and not as histories.
FEWEST_WITH_SEVERAL_TIMES = 0.05


def groups(
    db: Database, parts: Iterable[Part], reading: ReadingJob, on_period: Callable[[Period], None]
) -> Iterator[Row]:
    """Yields the sentences of an event log. Groups come in order of first appearance.

    Args:
        db: The database in which the log is sorted.
        parts: The queries that read the log's tables.
        reading: The options that group, sort and cut the log.
        on_period: Called with the times of the first and last events, if `order_by` is given.

    Yields:
        A pair (tokens, name) for each sentence. The tokens are one string, with a NUL before each
        token. The name is the group's value, such as "ann", or "ann/2" for a session. With `since`,
        each sentence is yielded in two parts: the tokens before that time, and then the remaining
        tokens.

    Raises:
        W2VError: The log cannot be read, sorted or cut as `reading` asks, or `hold_out_last` is
            given and the events of every sentence share one time.
    """
    keys = [f"key{number}" for number in range(len(reading.groups))]
    orders, has_clock = _load_events(db, parts, keys, reading)
    group = ", ".join(keys)
    kept = events = "events"
    name, order, is_since, time = group, "number", "false", None
    needs_moments = reading.hold_out_last or reading.marks_moments
    if has_clock:
        time = _clock_times(db, orders, group) if needs_moments else None
    elif key := sort_key(db, orders, reading):
        timeline = Timeline(db, key, reading)
        on_period(timeline.period)
        kept = events = "timed"
        order, is_since = "time, number", timeline.is_since
        time = "hash(time)" if needs_moments else None  # A hash is quicker to fetch than a time.
        if reading.session_gap:
            events, name = timeline.sessions(group), f"{group}, session"
    columns = [f"concat_ws(chr(0), {name})", "token", time, is_since if reading.since else None]
    query = f"""
        SELECT {", ".join(filter(None, columns))} FROM {events} JOIN (
            SELECT {group}, min(number) AS appears FROM {kept} GROUP BY {group}
        ) USING ({group}) ORDER BY appears, {order}"""
    rows = chain.from_iterable(db.batches(query, FETCHED_EVENTS))
    # Each sentence of several events adds a flag to this set: whether its times differ. So the set
    # ends as {False} if, within every such sentence, all events have the same time.
    spans = set()
    for name, sentence in groupby(rows, itemgetter(0)):
        for part in _in_two(list(sentence)) if reading.since else [list(sentence)]:
            tokens: Sequence[str] = list(map(itemgetter(1), part))
            if time:
                tokens = marked(tokens, list(map(itemgetter(2), part)))
                spans.update([part[0][2] != part[-1][2]] if part[1:] else [])
            yield GAP + GAP.join(tokens), name.replace(GAP, "/")
    if reading.hold_out_last and spans == {False}:
        raise W2VError(f"`hold_out_last` finds nothing to hide from training: {ALL_TIED}")


def _in_two(rows: list[Row]) -> list[list[Row]]:
    """Splits a sentence's sorted rows into those before `since` and the remaining rows."""
    earlier = sum(not row[-1] for row in rows)
    return [rows[:earlier], rows[earlier:]]


def _clock_times(db: Database, orders: list[Order], group: str) -> str | None:
    """Returns SQL for a hash of an event's clock value, or None if the groups are baskets."""
    time = f"hash({', '.join(map(column_for, orders))})"
    [(share,)] = db.run(
        f"""SELECT avg(varies::INTEGER) FROM (
            SELECT min({time}) < max({time}) AS varies FROM events
            GROUP BY {group} HAVING count(*) > 1)"""
    )
    return time if (share or 0) >= FEWEST_WITH_SEVERAL_TIMES else None


def _load_events(
    db: Database, parts: Iterable[Part], keys: list[str], reading: ReadingJob
) -> tuple[list[Order], bool]:
    """Loads the log, and creates the view `events` of the rows in which no needed value is empty.

    Returns:
        The types that the order column has in the log's tables, and whether that column is a clock.
    """
    orders, clock = _fill_log(db, parts, ["token", *keys], bool(reading.order_by))
    if db.run("FROM log WHERE token = $mark LIMIT 1", mark=SENTENCE_MARK):
        raise W2VError(
            f"an item is named {SENTENCE_MARK}, which marks the end of a sentence; rename that item"
        )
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
    return orders, bool(clock)


def _fill_log(
    db: Database, parts: Iterable[Part], columns: list[str], sorts: bool
) -> tuple[list[Order], str | None]:
    """Copies all events into the table `log`.

    The order column may have another type in each input table. Each type gets its own column in
    `log`, so that no value is converted before the sort.

    Returns:
        The types of the order column, and the name of the clock if there is one.
    """
    db.run(f"CREATE TABLE log ({', '.join(f'{column} VARCHAR' for column in columns)})")
    orders: list[Order] = []
    clock = None
    for part in parts:
        names = list(columns)
        values = [f"nullif(trim(if({c} ^@ '{BOM}', {c}[2:], {c})), '')" for c in columns]
        clock = clock or part.clock
        if sorts or part.clock:
            names.append(place := column_for(part.order))
            values.append(f"nullif(trim({place}), '')" if part.order == TEXT_ORDER else place)
            if part.order not in orders:
                orders.append(part.order)
                db.run(f"ALTER TABLE log ADD COLUMN IF NOT EXISTS {place} {part.order.kind}")
        with part.opened() as parameters:
            db.run(
                f"""INSERT INTO log ({", ".join(names)})
                SELECT {", ".join(values)} FROM ({part.query}) AS part({", ".join(names)})""",
                **parameters,
            )
    return orders, clock


def _give_one_spelling(db: Database, key: str) -> None:
    """Merges groups such as 7 and 7.0, by the rule in `model/whole_floats.py`."""
    is_float = f"ends_with({key}, '{ENDING}') AND regexp_full_match({key}, '{PATTERN}')"
    floats = f"FROM log WHERE {is_float}"
    if db.run(f"{floats} LIMIT 1") and db.run(
        f"{floats} AND {key}[:-3] IN (SELECT {key} FROM log) LIMIT 1"
    ):
        db.run(f"UPDATE log SET {key} = {key}[:-3] WHERE {is_float}")
