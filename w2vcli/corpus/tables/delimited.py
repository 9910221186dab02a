"""Reads CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from w2vcli.config.limits import LONGEST_RECORD
from w2vcli.corpus.tables.part import Part, Wanted
from w2vcli.corpus.tables.sheets import Sheet, sheets
from w2vcli.errors import W2VError
from w2vcli.files.inputs import excerpt
from w2vcli.files.tables.body import SKIP_FIX, body_of
from w2vcli.files.tables.cells import SPACES, Hints, as_byte, places_of
from w2vcli.files.tables.dialect import Dialect, dialect_of, read_head

NAME_THE_COLUMNS = "name its columns with `columns`, or give `header=False` and a column's number"


def parts(texts: Iterable[str], name: str, wanted: Wanted) -> Iterator[Part]:
    how, (head, rest) = wanted.reading, read_head(texts, name)
    named = [field for field in wanted.fields if not places_of(field, list(wanted.partition))]
    dialect = dialect_of(head, name, Hints(named, how.columns, how.header))
    names = _names(dialect, wanted)
    first = dict(zip(names, dialect.rows[0].cells, strict=False)) if dialect.rows else {}
    wanted.look_at(
        {one: first.get(one, "") for one in names if wanted.pick or names.count(one) < 2}
    )
    values = wanted.values(names, name, "c{}".format)

    runs, is_quoted = body_of(head, rest, dialect, how.skip_bad_rows)
    runs, quote = map(partial(_without_blanks, dialect), runs), '"' if is_quoted else ""
    columns = [f"c{place}" for place in range(len(names))]
    # Spreadsheets add rows of empty cells. They count only where records are known by number.
    keeps_empty = how.by_record and not (how.id or how.group_by or wanted.pick)
    query = f"""
        SELECT {", ".join(values)} FROM read_csv(
            $path, columns = $columns, delim = $delimiter, quote = $quote, escape = $quote,
            auto_detect = false, header = false, new_line = '\\n', compression = 'none',
            allow_quoted_nulls = false, max_line_size = {LONGEST_RECORD},
            buffer_size = {2 * LONGEST_RECORD})
        WHERE {keeps_empty} OR coalesce({", ".join(columns)}) IS NOT NULL"""
    for sheet in sheets(runs, name, dialect.start + 1):
        parameters: dict[str, object] = {"path": sheet.path, "quote": quote}
        parameters["delimiter"] = as_byte(dialect.delimiter)
        parameters["columns"] = dict.fromkeys(columns, "VARCHAR")
        find_fault = partial(_first_fault, sheet, dialect, quote)
        place = partial(_line_of, sheet, dialect, quote)
        yield Part(name, query, parameters, find_fault, columns=names, place=place)


def _names(dialect: Dialect, wanted: Wanted) -> list[str]:
    """Returns the names of the columns: the header's, the user's, or else their numbers."""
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
    """Empties the lines that have only white space, unless that is a record's tabs."""
    if dialect.delimiter == SPACES:  # DuckDB takes each space for a delimiter.
        return re.sub(rb"(?m)^ | $", b"", re.sub(rb"[ \t]{2,}|\t", b" ", run))
    tabs = dialect.width - 1 if dialect.delimiter == "\t" else 0
    return re.sub(rb"\n(?!\t{%d}\n)[ \t]+(?=\n)" % tabs, b"\n", b"\n" + run)[1:]


def _first_fault(sheet: Sheet, dialect: Dialect, quote: str) -> str | None:
    """Finds the first bad row. DuckDB's line numbers skip the line breaks within quotes."""
    width = dialect.width
    for start, cells in _rows(sheet, dialect, quote):
        if cells is None:
            fault = "has a quote that is not closed, or is not doubled within a field"
        elif cells and (len(cells) < width or any(cells[width:])):
            expected = "the header has" if dialect.header else "the table has"
            fault = f"has {len(cells)} field(s), and {expected} {width}"
        else:
            continue
        line = next(islice(sheet.lines(), start, None))
        return f"line {sheet.first_line + start}: {excerpt(line.strip())} {fault}; {SKIP_FIX}"
    return None


def _line_of(sheet: Sheet, dialect: Dialect, quote: str, record: int) -> str:
    starts = [start for start, cells in _rows(sheet, dialect, quote) if cells is None or any(cells)]
    return f"line {sheet.first_line + starts[min(record, len(starts) - 1)]}"


def _rows(sheet: Sheet, dialect: Dialect, quote: str) -> list[tuple[int, list[str] | None]]:
    """Returns each row's first line in the sheet, and its cells. A broken one ends the list."""
    reader = csv.reader(
        list(sheet.lines()),
        delimiter=as_byte(dialect.delimiter),
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=dialect.delimiter != SPACES,
        strict=True,
    )
    rows: list[tuple[int, list[str] | None]] = []
    start = 0
    usual_limit = csv.field_size_limit(LONGEST_RECORD)
    try:
        for cells in reader:
            rows.append((start, cells))
            start = reader.line_num
    except csv.Error:
        rows.append((start, None))
    finally:
        csv.field_size_limit(usual_limit)
    return rows
