"""Reads CSV and TSV. The header is the row that names the fields, and it shows the delimiter."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from w2vcli.corpus.tables.part import Part, Sheet, place_of, places_of, sheets
from w2vcli.files.reading import excerpt
from w2vcli.limits import LONGEST_RECORD

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"  # A table of one column gets this, so that its commas stay text.
TITLE_LINES, SAMPLE_LINES = 50, 200
SAMPLE_WIDTH = 20_000
ONLY_SPACES = re.compile(r"\n[ \t]+(?=\n)")


@dataclass
class Header:
    line: int  # Lines count from 0 here.
    names: list[str]
    delimiter: str
    fit: float  # This is the share of the sampled rows that have as many cells.

    @property
    def is_one_cell(self) -> bool:
        return not any(self.names[1:])


def parts(head: str, rest: Iterable[str], name: str, fields: Sequence[str]) -> Iterator[Part]:
    lines = head.split("\n", TITLE_LINES + SAMPLE_LINES)
    header = _header(lines[: TITLE_LINES + SAMPLE_LINES], fields)
    places = [place_of(field, header.names, name) for field in fields]
    body = "\n".join(lines[header.line + 1 :])
    # Many programs write tabs with no quoting at all, and a text may well start with a quote.
    quote = "" if header.delimiter == "\t" and _has_loose_quotes(body) else '"'
    columns = [f"c{place}" for place in range(len(header.names))]
    query = f"""
        SELECT {", ".join(columns[place] for place in places)} FROM read_csv(
            $path, columns = $columns, delim = $delimiter, quote = $quote, escape = $quote,
            auto_detect = false, header = false, new_line = '\\n', compression = 'none',
            allow_quoted_nulls = false, max_line_size = {LONGEST_RECORD},
            buffer_size = {2 * LONGEST_RECORD})
        WHERE coalesce({", ".join(columns)}) IS NOT NULL"""
    texts = (ONLY_SPACES.sub("\n", text) for text in chain([body], rest))
    for sheet in sheets(texts, name, header.line + 2, quote):
        parameters: dict[str, object] = {"path": sheet.path, "delimiter": header.delimiter}
        parameters |= {"quote": quote, "columns": dict.fromkeys(columns, "VARCHAR")}
        yield Part(name, query, parameters, partial(_first_fault, sheet, header, quote))


def _header(lines: list[str], fields: Sequence[str]) -> Header:
    """Finds the header. A title may stand above it, and may even be the name of a field."""
    lines = [line[:SAMPLE_WIDTH] for line in lines]
    found = []
    for delimiter in DELIMITERS:
        widths = [len(cells) for cells in _rows(lines, delimiter) if cells]
        for number, line in enumerate(lines[:TITLE_LINES]):
            names = next(_rows([line], delimiter), [])
            if any(names) and not line.startswith("sep="):
                fit = widths.count(len(names)) / len(widths) if len(names) > 1 else 0.5
                found.append(Header(number, names, delimiter if names[1:] else NO_DELIMITER, fit))

    def merit(header: Header) -> tuple[int, bool, bool, int, int]:
        known = sum(bool(places_of(field, header.names)) for field in fields)
        is_wide = header.fit > 0.5 and not header.is_one_cell
        return known, is_wide, header.fit > 0.5, -header.line, len(header.names)

    return max(found, key=merit, default=Header(0, [], NO_DELIMITER, 0))


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """Yields a sample's rows, as far as they can be read. They serve only to find the header."""
    try:
        yield from csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    except csv.Error:
        return


def _has_loose_quotes(body: str) -> bool:
    """Returns whether a cell that starts with a quote goes on after the closing one."""
    for cell in islice(re.finditer(r'(?<![^\t\n])"(?:[^"]|"")*"(?!")(.?)', body), 10_000):
        if cell[1] not in ("", "\t"):
            return True
    return False


def _first_fault(sheet: Sheet, header: Header, quote: str) -> str | None:
    """Finds the first bad row. DuckDB's line numbers skip the line breaks within quotes."""
    lines = list(sheet.lines())
    width = len(header.names)
    rows = csv.reader(
        lines,
        delimiter=header.delimiter,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    start = 0
    fault = None
    usual_limit = csv.field_size_limit(LONGEST_RECORD)
    try:
        for cells in rows:
            if cells and (len(cells) < width or any(cells[width:])):
                fault = f"has {len(cells)} field(s), and the header has {width}"
                break
            start = rows.line_num
    except csv.Error as error:
        fault = f"has a quote that is not closed, or is not doubled within a field ({error})"
    finally:
        csv.field_size_limit(usual_limit)
    return fault and f"line {sheet.first_line + start}: {excerpt(lines[start].strip())} {fault}"
