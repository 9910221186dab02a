"""Reads CSV and TSV."""

import csv
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from w2vcli.corpus.tables.header import (
    NAME_THE_COLUMNS,
    Header,
    find_header,
    given_header,
    sample_of,
)
from w2vcli.corpus.tables.part import Part, Wanted
from w2vcli.corpus.tables.quoting import is_unquoted, whole_records
from w2vcli.corpus.tables.sheets import Sheet, sheets, whole_lines
from w2vcli.files.reading import excerpt
from w2vcli.limits import LONGEST_RECORD
from w2vcli.vocab import encode_word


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
    values = wanted.values(header.names, name, "c{}".format, cure)

    body = "".join(head.split("\n", header.line + 1)[header.line + 1 :])
    runs = _without_blanks(whole_lines(chain([body], rest), name), header)
    if has_colons:
        runs = (run.replace(b"::", b"\t") for run in runs)
    if quote := "" if is_unquoted(encode_word(body), header) else '"':
        runs = whole_records(runs, header, name)

    columns = [f"c{place}" for place in range(len(header.names))]
    # Spreadsheets add rows of empty cells. They count only where records are known by number.
    keeps_empty = how.by_record and not how.id and not how.group_by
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
        yield Part(name, query, parameters, partial(_first_fault, sheet, header, quote))


def _without_blanks(runs: Iterable[bytes], header: Header) -> Iterator[bytes]:
    """Empties the lines that have only white space, unless that is a record's tabs."""
    tabs = len(header.names) - 1 if header.delimiter == "\t" else 0
    blank = re.compile(rb"\n(?!\t{%d}\n)[ \t]+(?=\n)" % tabs)
    return (blank.sub(b"\n", b"\n" + run)[1:] for run in runs)


def _first_fault(sheet: Sheet, header: Header, quote: str) -> str | None:
    """Finds the first bad row. DuckDB's line numbers skip the line breaks within quotes."""
    lines = list(sheet.lines())
    width = len(header.names)
    rows = csv.reader(
        lines,
        delimiter=header.delimiter,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=header.delimiter != " ",
        strict=True,
    )
    start = 0
    fault = None
    usual_limit = csv.field_size_limit(LONGEST_RECORD)
    try:
        for cells in rows:
            if cells and (len(cells) < width or any(cells[width:])):
                expected = "the header has" if header.line >= 0 else "`columns` names"
                fault = f"has {len(cells)} field(s), and {expected} {width}"
                break
            start = rows.line_num
    except csv.Error:
        fault = "has a quote that is not closed, or is not doubled within a field"
    finally:
        csv.field_size_limit(usual_limit)
    return fault and f"line {sheet.first_line + start}: {excerpt(lines[start].strip())} {fault}"
