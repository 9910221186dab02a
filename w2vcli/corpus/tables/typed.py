"""Reads tables whose columns have types: Parquet files, and the tables from `frames.py`.

A value becomes a token by the rule in `files/columns.py`. The column that the rows are ordered by
keeps its type, so that numbers and times sort correctly.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from w2vcli.corpus.tables.clock import examples_of
from w2vcli.corpus.tables.part import TEXT_ORDER, Order, Part, Wanted, as_cell, as_tokens
from w2vcli.errors import W2VError
from w2vcli.files.columns import LIST, is_scalar
from w2vcli.files.database import Database, Row
from w2vcli.files.tables.cells import place_of

NUMBERS, TIMES = "numbers", "times"  # Times are sorted as nanoseconds.
SMALL_INTEGER = re.compile(r"BOOLEAN|U?(TINYINT|SMALLINT|INTEGER)|BIGINT")
LARGE_NUMBER = re.compile(r"UBIGINT|U?HUGEINT|DECIMAL.*")


def parquet_part(db: Database, path: str, name: str, wanted: Wanted) -> Part:
    """Returns the `Part` that reads the wanted fields of the Parquet file at `path`.

    `name` is the file's name in messages.

    Raises:
        W2VError: The file is not valid Parquet, or a wanted field is missing or has an unsupported
            type.
    """
    whole = Part(name, "read_parquet($path, binary_as_string = true)", {"path": path})
    with whole.opened():
        # DuckDB renames columns whose names differ only in case, such as Item and item, so the
        # names are taken from the file's own schema.
        schema = iter(db.run("SELECT name, num_children FROM parquet_schema($path)", path=path))
    return typed_part(db, whole, _children(schema, next(schema)[1]), wanted)


def _children(schema: Iterator[Row], count: int | None) -> list[str]:
    """Returns the names of a node's children, from a tree that is listed depth first."""
    names = []
    for _ in range(count or 0):
        name, below = next(schema)
        names.append(name)
        _children(schema, below)
    return names


def typed_part(db: Database, whole: Part, names: list[str] | None, wanted: Wanted) -> Part:
    """Returns a `Part` that selects the wanted fields from a typed table.

    Args:
        whole: A part whose `query` is an SQL table expression for the whole table.
        names: The names of the table's columns, or None to use the names that DuckDB reports.

    Raises:
        W2VError: The table cannot be read, or a wanted field is missing or has an unsupported type.
    """
    with whole.opened():
        types = db.columns(whole.query, **whole.parameters)
    names, kinds = names or list(types), list(types.values())
    wanted.look_at(examples_of(dict(zip(names, kinds, strict=True))))
    values = wanted.values(
        names, whole.name, lambda at: text_of(f"c{at}", kinds[at], names[at], whole.name)
    )
    order, how = TEXT_ORDER, wanted.reading
    if wanted.order_by and not wanted.is_in_folders(wanted.order_by, names):
        at = place_of(wanted.order_by, names, whole.name)
        values[-1], order = order_of(f"c{at}", kinds[at], how.order_format) or (values[-1], order)
    columns = ", ".join(f"c{at}" for at in range(len(kinds)))
    query = f"SELECT {', '.join(values)} FROM {whole.query} AS renamed({columns})"
    return replace(whole, query=query, order=order, columns=names)


def text_of(column: str, kind: str, field: str, table: str) -> str:
    """Returns SQL for a column's text, or for its tokens if the column holds lists.

    Args:
        column: The column's name in SQL.
        kind: The column's DuckDB type.
        field: The column's name in messages.
        table: The table's name in messages.

    Raises:
        W2VError: The column holds nested values, such as structs or lists of lists.
    """
    item_kind, is_list = LIST.subn("", kind)
    if not is_scalar(item_kind):
        raise W2VError(f"{table}: {field!r} is neither text nor a list of tokens")
    return (as_tokens if is_list else as_cell)(column, item_kind)


def order_of(column: str, kind: str, order_format: str | None) -> tuple[str, Order] | None:
    """Returns an SQL sort key for a column of the DuckDB type `kind`, and the key's `Order`.

    Returns None if the column must be read as text instead, because of its type or `order_format`.
    """
    if order_format == "text" or LIST.search(kind):
        return None
    if kind.startswith(("DATE", "TIME", "INTERVAL")):
        if kind.endswith("_NS"):
            return f"epoch_ns({column})", Order(TIMES, "BIGINT")
        return f"epoch_us({column})::HUGEINT * 1000", Order(TIMES, "HUGEINT")
    if order_format:  # A pattern such as %d%m%Y applies to a number's digits.
        return None
    if kind in ("FLOAT", "DOUBLE"):
        return f"nullif({column}, 'nan')", Order(NUMBERS, "DOUBLE")
    if SMALL_INTEGER.fullmatch(kind):
        return column, Order(NUMBERS, "BIGINT")
    return (column, Order(NUMBERS, kind)) if LARGE_NUMBER.fullmatch(kind) else None
