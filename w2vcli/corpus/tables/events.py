"""Reads an event log, in which the sorted rows of each group are a sentence."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter

from w2vcli.corpus.sources import GAP
from w2vcli.corpus.tables.order import sort_key
from w2vcli.corpus.tables.part import Part
from w2vcli.errors import warn
from w2vcli.files.database import Database, Row

FETCHED_EVENTS = 1 << 16


def groups(db: Database, parts: Iterable[Part], fields: Sequence[str]) -> Iterator[Row]:
    """Yields each group's tokens and its name, in order of first appearance.

    `fields` names the token's column, the group's column, and optionally the order column.
    """
    columns = ["token", "grouping_key", "place"][: len(fields)]
    db.run(f"CREATE TABLE log ({', '.join(f'{column} VARCHAR' for column in columns)})")
    trimmed = ", ".join(f"nullif(trim({column}), '')" for column in columns)
    for part in parts:
        with part.blamed():
            named = f"({part.query}) AS part({', '.join(columns)})"
            db.run(f"INSERT INTO log SELECT {trimmed} FROM {named}", **part.parameters)
    is_whole = " AND ".join(f"{column} IS NOT NULL" for column in columns)
    db.run(f"CREATE VIEW events AS SELECT rowid AS number, * FROM log WHERE {is_whole}")
    [(empty,)] = db.run(f"SELECT count(*) FROM log WHERE NOT ({is_whole})")
    if empty:
        warn(f"skipped {empty:,} row(s) in which {' or '.join(map(repr, fields))} is empty")
    order = f"{sort_key(db, fields[2])}, number" if fields[2:] else "number"
    query = f"""
        SELECT grouping_key, token FROM events JOIN (
            SELECT grouping_key, min(number) AS appears FROM events GROUP BY grouping_key
        ) USING (grouping_key) ORDER BY appears, {order}"""
    rows = chain.from_iterable(db.batches(query, FETCHED_EVENTS))
    for name, group in groupby(rows, itemgetter(0)):
        yield GAP + GAP.join(map(itemgetter(1), group)), name
