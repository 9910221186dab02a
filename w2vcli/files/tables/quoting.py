"""Tracks the quotes in CSV and TSV, so that a table is cut into runs only between records.

Many programs write TSV with no quoting at all, and a cell's text may start with a quote. In a table
with tabs or with one column, a malformed quote is therefore read literally.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from w2vcli._native.text.quotes import next_odd_cell
from w2vcli.config.limits import LONGEST_RECORD
from w2vcli.errors import warn
from w2vcli.files.tables.cells import UNUSED, as_byte
from w2vcli.files.tables.dialect import Dialect

TAB = ord("\t")


def is_unquoted(start_of_table: bytes, dialect: Dialect) -> bool:
    """Returns whether a TSV table uses no quoting, judging by its first records.

    The evidence is a cell that continues after its closing quote, such as `"Great" film`. For any
    delimiter but a tab, the result is False.
    """
    at = 0
    while dialect.delimiter == "\t" and (cell := next_odd_cell(start_of_table, at, TAB)):
        if not (at := cell[1]):
            break
        if start_of_table[at : at + 1] not in (b"", b"\t", b"\n"):
            return True
    return False


def whole_records(runs: Iterable[bytes], dialect: Dialect) -> Iterator[bytes]:
    """Regroups runs of whole lines into runs of whole records, so that no quoted cell is cut.

    In a table with tabs or with one column, a cell with a malformed quote is rewritten with CSV
    quoting, so that the parser reads its quotes literally. The same is done, with a warning, if a
    quoted cell would span several lines that each have all of the table's columns. The two quotes
    are then probably unrelated, and pairing them would swallow the records between them.
    """
    delimiter = ord(byte := as_byte(dialect.delimiter))
    cell_end = re.compile(rb"[\n%s]" % re.escape(byte.encode()))
    allows_plain_quotes = byte in ("\t", UNUSED)
    line, has_warned, rest = dialect.start + 1, False, b""
    for run in chain(filter(None, runs), [b""]):
        text, plain = rest + run, []
        record = at = 0
        while cell := next_odd_cell(text, at, delimiter):
            start, stop = cell
            record = text.rfind(b"\n", at, start) + 1 or record
            if not stop and run and len(text) - start <= LONGEST_RECORD:
                break  # The next run may close the quote.
            at = stop or start + 1
            if not allows_plain_quotes:
                continue
            if stop and cell_end.match(text, stop):
                if not _hides_records(text[record : text.find(b"\n", stop)], dialect):
                    continue
                if not has_warned:
                    has_warned = True
                    number = line + text.count(b"\n", 0, start)
                    warn(
                        f"{dialect.name}, line {number}: a cell starts with a quote, which was "
                        "read as text and not as the start of a multi-line cell, because every "
                        "line up to the next quote has all of the table's columns"
                    )
            at = next(cell_end.finditer(text, start)).start()
            plain.append(slice(start, at))
        else:
            record = len(text)
        yield (whole := _with_quotes(text[:record], [c for c in plain if c.stop < record]))
        line += whole.count(b"\n") if delimiter == TAB else 0
        rest = text[record:]


def _with_quotes(text: bytes, cells: list[slice]) -> bytes:
    """Quotes these cells as CSV does, so that the quotes inside them are read literally."""
    pieces, done = [], 0
    for cell in cells:
        pieces += [text[done : cell.start], b'"', text[cell].replace(b'"', b'""'), b'"']
        done = cell.stop
    return b"".join([*pieces, text[done:]])


def _hides_records(lines: bytes, dialect: Dialect) -> bool:
    """Returns whether every line of a multi-line TSV record would be a complete row by itself."""
    tabs = dialect.width - 1
    return tabs > 0 and all(
        line.count(TAB) == tabs and line[0] != TAB for line in lines.split(b"\n") if line
    )
