"""Reads CSV and TSV."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from w2vcli.config.limits import LONGEST_RECORD
from w2vcli.corpus.tables.part import Part, Wanted
from w2vcli.corpus.tables.sheets import Sheet, sheets
from w2vcli.errors import W2VError
from w2vcli.files.tables.body import body_of, first_fault
from w2vcli.files.tables.cells import SPACES, Hints, as_byte, places_of, split_rows
from w2vcli.files.tables.dialect import Dialect, dialect_of, read_head

NAME_THE_COLUMNS = "name its columns with `columns`, or give `header=False` and a column's number"


def parts(texts: Iterable[str], name: str, wanted: Wanted) -> Iterator[Part]:
    """Yields a `Part` for each sheet of a delimited table.

    Args:
        texts: The table's decoded text, in chunks.
        name: The table's name in messages.

    Raises:
        W2VError: The table lacks a wanted field, does not match `columns`, or is malformed.
    """
    how, (head, rest) = wanted.reading, read_head(texts, name)
    named = [field for field in wanted.fields if not places_of(field, list(wanted.partition))]
    hints = Hints(named, how.columns, how.header)
    # For a feature table, weak evidence of a header is enough. Mistaking a row of data for the
    # header costs little here: that happens only if the row shares its values with no other row,
    # and a feature that only one token has teaches the model nothing.
    dialect = dialect_of(head, name, replace(hints, fewest_labels=2) if wanted.pick else hints)
    names = _names(dialect, wanted)
    first = dict(zip(names, dialect.rows[0].cells, strict=False)) if dialect.rows else {}
    wanted.look_at(
        {one: first.get(one, "") for one in names if wanted.pick or names.count(one) < 2}
    )
    values = wanted.values(names, name, "c{}".format)

    runs, is_quoted = body_of(head, rest, dialect, how.skip_bad_rows)
    runs, quote = map(partial(_without_blanks, dialect), runs), '"' if is_quoted else ""
    columns = [f"c{place}" for place in range(len(names))]
    # Spreadsheets add rows of empty cells. Such rows are kept only if records are identified by
    # their number, which dropping a row would shift.
    keeps_empty = how.by_record and not (how.id or how.group_by or wanted.pick)
    query = f"""
        SELECT {", ".join(values)} FROM read_csv(
            $path, columns = $columns, delim = $delimiter, quote = $quote, escape = $quote,
            auto_detect = false, header = false, new_line = '\\n', compression = 'none',
            allow_quoted_nulls = false, max_line_size = {LONGEST_RECORD},
            buffer_size = {2 * LONGEST_RECORD})
        WHERE {keeps_empty} OR coalesce({", ".join(columns)}) IS NOT NULL"""
    parameters: dict[str, object] = {"quote": quote, "delimiter": as_byte(dialect.delimiter)}
    parameters["columns"] = dict.fromkeys(columns, "VARCHAR")
    for sheet in sheets(runs, dialect.start + 1):
        find_fault = partial(_first_fault, sheet, dialect, is_quoted)
        place = partial(_line_of, sheet, dialect)
        yield Part(
            name, query, parameters, find_fault, columns=names, place=place, sheet=sheet.data
        )


def _names(dialect: Dialect, wanted: Wanted) -> list[str]:
    """Returns the column names: from the header, from `columns`, or else "1", "2" and so on."""
    how, header = wanted.reading, dialect.header
    if header and all(places_of(column, header) for column in how.columns):
        return header
    if how.columns:
        if dialect.rows and not dialect.fit:
            raise W2VError(
                f"{dialect.name}, line {dialect.rows[0].line}: {dialect.shown()} does not have the "
                f"{len(how.columns)} cells that `columns` names"
            )
        return list(how.columns)
    if dialect.is_doubtful and wanted.pick:
        raise dialect.doubt()
    if how.header is not False and not wanted.pick:
        raise W2VError(
            f"{dialect.name} has no field named {wanted.fields[0]!r}: it starts with "
            f"{dialect.shown()}. If it has no header, {NAME_THE_COLUMNS}"
        )
    return [str(number + 1) for number in range(dialect.width)]


def _without_blanks(dialect: Dialect, run: bytes) -> bytes:
    """Empties the lines that hold only white space.

    In a TSV table of n columns, a line of exactly n - 1 tabs is kept, because it is a record whose
    cells are all empty. In a table that is delimited by spaces, each run of spaces and tabs also
    becomes a single space.
    """
    if dialect.delimiter == SPACES:  # DuckDB takes each space for a delimiter.
        return re.sub(rb"(?m)^ | $", b"", re.sub(rb"[ \t]{2,}|\t", b" ", run))
    tabs = dialect.width - 1 if dialect.delimiter == "\t" else 0
    return re.sub(rb"\n(?!\t{%d}\n)[ \t]+(?=\n)" % tabs, b"\n", b"\n" + run)[1:]


def _first_fault(sheet: Sheet, dialect: Dialect, is_quoted: bool) -> str | None:
    """Describes the sheet's first bad row, or returns None.

    DuckDB's own line numbers cannot be used, because they skip the line breaks within quotes.
    """
    return first_fault("".join(sheet.lines()), sheet.first_line, dialect, is_quoted)


def _line_of(sheet: Sheet, dialect: Dialect, record: int) -> str:
    rows = split_rows("".join(sheet.lines()), as_byte(dialect.delimiter), sheet.first_line)
    return f"line {rows[min(record, len(rows) - 1)].line}"
