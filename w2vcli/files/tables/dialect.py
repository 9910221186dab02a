"""Decides a table's dialect from its start: the delimiter, the comments, the header, the width."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from w2vcli.config.limits import LONGEST_RECORD
from w2vcli.errors import W2VError
from w2vcli.files.inputs import BOM, excerpt
from w2vcli.files.tables.cells import (
    MARKS,
    NUMBER,
    SPACES,
    TITLE_LINES,
    UNUSED,
    Hints,
    Row,
    place_of,
    places_of,
    split_rows,
    usual_width,
    without_comments,
)
from w2vcli.files.tables.delimiters import choose_delimiter
from w2vcli.files.tables.headers import has_names, is_header, spellings
from w2vcli.model.vocabulary import decode_word, encode_word

SAMPLE_LINES, SAMPLE_LENGTH, FEWEST_LINES = 400, 1 << 17, 4
# Blank lines and Excel's sep= line count as comments too.
COMMENTS = re.compile(r"(?:(?:[ \t]*(?:[#%](?:[ #%].*)?)?|sep=.)\n)*")
SAY_WHICH = "if that row names the columns, give `header`, and if it is data, `header=False`"


@dataclass(frozen=True)
class Dialect:
    """How a table is written, with a sample of its data."""

    name: str
    header: list[str] | None
    rows: Sequence[Row]
    width: int
    delimiter: str = UNUSED
    start: int = 0  # This many lines stand above the data.
    is_doubtful: bool = False  # The first of the `rows` may be a header: nothing shows which.
    comment: list[str] = field(default_factory=list)  # These are the words of the last comment.

    @property
    def fit(self) -> float:
        """The share of the sampled rows that have the table's width."""
        rows = without_comments(list(self.rows))
        return sum(row.fits(self.width) for row in rows) / max(len(rows), 1)

    def cells(self, place: int) -> list[str]:
        """Returns a column's sampled cells that are not empty."""
        return [cell for row in self.rows if (cell := row.cell(place))]

    def find(self, column: str) -> int | None:
        """Returns the place of a column that is given by its name, or else by its number."""
        if self.header and places_of(column, self.header):
            return place_of(column, self.header, self.name)
        is_number = column.isdecimal() and len(column) < 9 and 1 <= int(column) <= self.width
        return int(column) - 1 if is_number else None

    def shown(self) -> str:
        return excerpt(", ".join(self.header or (self.rows[0].cells if self.rows else [])))

    def doubt(self) -> W2VError:
        return W2VError(f"{self.name} starts with {self.shown()}; {SAY_WHICH}")


def dialect_of(head: str, name: str, hints: Hints) -> Dialect:
    """Decides the dialect of a table that starts with the whole lines of `head`."""
    top = 0 if len(hints.columns) == 1 else _end_of_comments(head)
    start, sample = head.count("\n", 0, top), _sample(head[top:])
    comment = head[:top].rstrip().rpartition("\n")[2].lstrip() + "\n"
    comment = comment if comment.startswith(MARKS) and comment.strip("#% \t\n") else ""
    delimiter = hints.delimiter or choose_delimiter(sample, comment, hints)
    rows = split_rows(sample, delimiter, start + 1)
    width = len(hints.columns) or max(usual_width(without_comments(rows)), hints.least)
    plain = Dialect(name, None, rows, width, delimiter, start)
    if hints.header is False:
        return plain
    return _by_names(plain, comment, hints) or _by_evidence(plain, comment, hints)


def _by_names(table: Dialect, comment: str, hints: Hints) -> Dialect | None:
    """Looks for a header that has the names that the user has given."""
    rows, tops = list(table.rows), []
    for at, row in enumerate(rows[: 1 if hints.columns else TITLE_LINES]):
        tops += [(at, cells) for cells in spellings(row.cells, table.delimiter)]
    for delimiter in (table.delimiter, SPACES):
        commented = (spellings(row.cells, SPACES) for row in split_rows(comment, delimiter))
        tops += [(-1, cells) for cells in chain(*commented) if Row(0, cells).fits(table.width)]
    # A title may be the name of a field too, but has only one cell.
    for at, cells in sorted(tops, key=lambda top: _is_title(top[1], table.width)):
        if has_names(cells, hints.columns or hints.names, rows[: max(at, 0)], rows[at + 1 :]):
            return _with_header(table, cells, at)
    return None


def _by_evidence(table: Dialect, comment: str, hints: Hints) -> Dialect:
    """Judges the first row that fits the table, then any titles above it, and then the comment."""
    rows, width, delimiter = table.rows, table.width, table.delimiter
    if not rows or (len(hints.columns) == 1 and not hints.header):
        return table
    fitting = (at for at, row in enumerate(rows[:TITLE_LINES]) if row.fits(width))
    first = next((at for at in fitting if not _is_title(rows[at].cells, width)), 0)
    for at in reversed(range(first + 1)):
        cells = spellings(rows[at].cells, delimiter)[0]
        below = without_comments([row for row in rows[at + 1 :] if row.fits(width)])
        if verdict := is_header(cells, below, hints):
            named = _with_header(table, cells, at)
            # A title, or a header whose names have spaces, cannot name the columns.
            names_columns = named.width == width or (named.width > width and delimiter != SPACES)
            return named if names_columns else replace(named, header=None, width=width)
    # A sentence has spaces, and commas before spaces, so those do not make a comment a header.
    if delimiter != SPACES and f"{delimiter} " not in comment:
        cells = _comment_cells(comment, delimiter)
        if len(cells) == width > 1 and not any(map(NUMBER.fullmatch, cells)):
            return _with_header(table, cells, -1)
    if hints.header:
        return _with_header(table, spellings(rows[first].cells, delimiter)[0], first)
    is_doubtful = verdict is None and not hints.columns
    return replace(table, is_doubtful=is_doubtful, comment=_comment_cells(comment, SPACES))


def _with_header(table: Dialect, cells: list[str], at: int) -> Dialect:
    """Makes the cells the header. They are the row `at`, or for -1 the comment."""
    below = table.rows[at + 1 :]
    # R writes a first column that numbers the rows, and gives that column no name.
    is_numbered = all(row.fits(table.width) and row.cells[0].isdecimal() for row in below)
    if len(cells) == table.width - 1 and below and is_numbered:
        cells = ["", *cells]
    start = table.rows[at].line if at >= 0 else table.start
    return replace(table, header=cells, rows=below, width=len(cells), start=start)


def _comment_cells(comment: str, delimiter: str) -> list[str]:
    return next((spellings(row.cells, SPACES)[0] for row in split_rows(comment, delimiter)), [])


def _is_title(cells: list[str], width: int) -> bool:
    return sum(map(bool, cells)) < min(width, 2)


def _end_of_comments(text: str, start: int = 0) -> int:
    comments = COMMENTS.match(text, start)
    assert comments
    return comments.end()


def sample_of(head: str) -> str:
    """Returns the lines that decide the dialect."""
    return _sample(head[_end_of_comments(head) :])


def _sample(text: str) -> str:
    """Returns the first lines, of which there are fewer if they are long."""
    end = 0
    for count in range(SAMPLE_LINES):
        if (count >= FEWEST_LINES and end > SAMPLE_LENGTH) or end == len(text):
            break
        end = text.find("\n", end) + 1 or len(text)
    return text[:end].removesuffix("\n") + "\n"


def read_head(texts: Iterable[str], name: str) -> tuple[str, Iterator[bytes]]:
    """Returns enough whole lines for `dialect_of`, and the rest of the table in runs of lines."""
    runs, head, top = whole_lines(texts, name), "", 0
    for run in runs:
        head += decode_word(run)
        top = _end_of_comments(head, top)
        lines = head.count("\n", top)
        if lines >= SAMPLE_LINES or (lines >= FEWEST_LINES and len(head) - top > SAMPLE_LENGTH):
            break
    return head, runs


def whole_lines(texts: Iterable[str], name: str) -> Iterator[bytes]:
    """Yields the text as UTF-8, in runs that each end with a line feed."""
    rest = ""
    for text in chain(texts, [None]):
        lines, end, tail = (("\n" if rest else "") if text is None else text).rpartition("\n")
        if end:
            if BOM in (run := f"{rest}{lines}\n"):  # Files joined with cat each bring a BOM.
                run = run.removeprefix(BOM).replace("\n" + BOM, "\n")
            yield encode_word(run)
        if len(rest := tail if end else rest + tail) > LONGEST_RECORD:
            raise W2VError(f"{name} has a line of more than {LONGEST_RECORD:,} characters")
