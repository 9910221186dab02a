"""Reads CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from w2vcli.config.limits import LONGEST_RECORD
from w2vcli.corpus.tables.header import (
    NAME_THE_COLUMNS,
    Header,
    find_header,
    first_record,
    given_header,
    sample_of,
)
from w2vcli.corpus.tables.part import Part, Wanted
from w2vcli.corpus.tables.quoting import is_unquoted, whole_records
from w2vcli.corpus.tables.sheets import Sheet, sheets, whole_lines
from w2vcli.files.inputs import excerpt
from w2vcli.model.vocabulary import encode_word


def parts(head: str, rest: Iterable[str], name: str, wanted: Wanted) -> Iterator[Part]:
    how, lines = wanted.reading, sample_of(head)
    # MovieLens puts :: between its cells. Tabs take their place, as a delimiter is one character.
    has_colons = 0 < lines[0].count("::") == len(how.columns) - 1
    if how.columns:
        lines = [line.replace("::", "\t") for line in lines] if has_colons else lines
        header = given_header(lines, how.columns, name)
    else:
        header = find_header(lines, wanted.fields, name)
    cure = "" if how.columns else f". If it has no header, {NAME_THE_COLUMNS}"
    wanted.look_at(
        dict.fromkeys(header.names, "") if how.reads_all else first_record(lines, header)
    )
    values = wanted.values(header.names, name, "c{}".format, cure)

    body = "".join(head.split("\n", header.line + 1)[header.line + 1 :])
    runs = _without_blanks(whole_lines(chain([body], rest), name), header)
    if has_colons:
        runs = (run.replace(b"::", b"\t") for run in runs)
    if quote := "" if is_unquoted(encode_word(body), header) else '"':
        runs = whole_records(runs, header, name)

    columns = [f"c{place}" for place in range(len(header.names))]
    # Spreadsheets add rows of empty cells. They count only where records are known by number.
    keeps_empty = how.by_record and not (how.id or how.group_by or how.pick_fields)
    query = f"""
        SELECT {", ".join(values)} FROM read_csv(
            $path, columns = $columns, delim = $delimiter, quote = $quote, escape = $quote,
            auto_detect = false, header = false, new_line = '\\n', compression = 'none',
            allow_quoted_nulls = false, max_line_size = {LONGEST_RECORD},
            buffer_size = {2 * LONGEST_RECORD})
        WHERE {keeps_empty} OR coalesce({", ".join(columns)}) IS NOT NULL"""
    for sheet in sheets(runs, name, header.first_line):
        parameters: dict[str, object] = {"path": sheet.path, "delimiter": header.delimiter}
        parameters |= {"quote": quote, "columns": dict.fromkeys(columns, "VARCHAR")}
        find_fault = partial(_first_fault, sheet, header, quote)
        place = partial(_line_of, sheet, header, quote)
        yield Part(name, query, parameters, find_fault, columns=header.names, place=place)


def _without_blanks(runs: Iterable[bytes], header: Header) -> Iterator[bytes]:
    """Empties the lines that have only white space, unless that is a record's tabs."""
    tabs = len(header.names) - 1 if header.delimiter == "\t" else 0
    blank = re.compile(rb"\n(?!\t{%d}\n)[ \t]+(?=\n)" % tabs)
    return (blank.sub(b"\n", b"\n" + run)[1:] for run in runs)


def _first_fault(sheet: Sheet, header: Header, quote: str) -> str | None:
    """Finds the first bad row. DuckDB's line numbers skip the line breaks within quotes."""
    width = len(header.names)
    for start, cells in _rows(sheet, header, quote):
        if cells is None:
            fault = "has a quote that is not closed, or is not doubled within a field"
        elif cells and (len(cells) < width or any(cells[width:])):
            expected = "the header has" if header.line >= 0 else "`columns` names"
            fault = f"has {len(cells)} field(s), and {expected} {width}"
        else:
            continue
        line = next(islice(sheet.lines(), start, None))
        return f"line {sheet.first_line + start}: {excerpt(line.strip())} {fault}"
    return None


def _line_of(sheet: Sheet, header: Header, quote: str, record: int) -> str:
    starts = [start for start, cells in _rows(sheet, header, quote) if cells is None or any(cells)]
    return f"line {sheet.first_line + starts[min(record, len(starts) - 1)]}"


def _rows(sheet: Sheet, header: Header, quote: str) -> list[tuple[int, list[str] | None]]:
    """Returns each row's first line in the sheet, and its cells. A broken one ends the list."""
    reader = csv.reader(
        list(sheet.lines()),
        delimiter=header.delimiter,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=header.delimiter != " ",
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
