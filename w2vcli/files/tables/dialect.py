"""Infers a table's dialect from its first lines: the delimiter, comments, header and width."""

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

# The sample has up to SAMPLE_LINES lines. It ends earlier once it has more than SAMPLE_LENGTH
# characters and at least FEWEST_LINES lines.
SAMPLE_LINES, SAMPLE_LENGTH, FEWEST_LINES = 400, 1 << 17, 4
# Blank lines and Excel's sep= line count as comments too.
COMMENTS = re.compile(r"(?:(?:[ \t]*(?:[#%](?:[ #%].*)?)?|sep=.)\n)*")
SAY_WHICH = "give `header` if that row names the columns, or `header=False` if it is data"


@dataclass(frozen=True)
class Dialect:
    """How a table is written, with a sample of its data."""

    name: str  # The table's name in messages.
    header: list[str] | None
    rows: Sequence[Row]  # The sampled rows below the header.
    width: int  # The number of columns.
    delimiter: str = UNUSED
    start: int = 0  # The number of lines before the first row of data.
    is_doubtful: bool = False  # No evidence shows whether `rows[0]` is a header or data.
    # The words of the last comment above the data, if no header was found.
    comment: list[str] = field(default_factory=list)

    @property
    def fit(self) -> float:
        """The share of the sampled rows that have the table's width."""
        rows = without_comments(list(self.rows))
        return sum(row.fits(self.width) for row in rows) / max(len(rows), 1)

    def cells(self, place: int) -> list[str]:
        """Returns the sampled cells that are not empty in the column at `place`, counted from 0."""
        return [cell for row in self.rows if (cell := row.cell(place))]

    def find(self, column: str) -> int | None:
        """Returns the position, from 0, of a column, or None if the table has no such column.

        `column` is a name in the header, or else a number counted from 1.

        Raises:
            W2VError: Several columns have this name.
        """
        if self.header and places_of(column, self.header):
            return place_of(column, self.header, self.name)
        is_number = column.isdecimal() and len(column) < 9 and 1 <= int(column) <= self.width
        return int(column) - 1 if is_number else None

    def shown(self) -> str:
        """Returns the start of the header, or else of the first row, quoted for a message."""
        return excerpt(", ".join(self.header or (self.rows[0].cells if self.rows else [])))

    def doubt(self) -> W2VError:
        """Returns the error that asks the user whether the first row is a header."""
        return W2VError(f"{self.name} starts with {self.shown()}; {SAY_WHICH}")


def dialect_of(head: str, name: str, hints: Hints) -> Dialect:
    """Infers the dialect of the table `name` from `head`, its first lines (see `read_head`)."""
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
    """Looks for a header that has the names that the user gave. Returns None if no row has them."""
    rows, tops = list(table.rows), []
    for at, row in enumerate(rows[: 1 if hints.columns else TITLE_LINES]):
        tops += [(at, cells) for cells in spellings(row.cells, table.delimiter)]
    for delimiter in (table.delimiter, SPACES):
        commented = (spellings(row.cells, SPACES) for row in split_rows(comment, delimiter))
        tops += [(-1, cells) for cells in chain(*commented) if Row(0, cells).fits(table.width)]
    # A title may equal a wanted name, so rows with only one cell are tried last.
    for at, cells in sorted(tops, key=lambda top: _is_title(top[1], table.width)):
        if has_names(cells, hints.columns or hints.names, rows[: max(at, 0)], rows[at + 1 :]):
            return _with_header(table, cells, at)
    return None


def _by_evidence(table: Dialect, comment: str, hints: Hints) -> Dialect:
    """Looks for a header by the rules of `is_header`.

    The candidates are, in order: the first row that has the table's width, the rows above that row,
    and the last comment.
    """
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
            # The row may not match the columns. It may be a title, or a header such as "user id
            # item id" above two columns that are separated by spaces. Such a row is skipped, but is
            # not used to name the columns.
            names_columns = named.width == width or (named.width > width and delimiter != SPACES)
            return named if names_columns else replace(named, header=None, width=width)
    # The last comment may be the header, as in "#user,item". An ordinary sentence can have the
    # right number of cells by chance if it is split at spaces or at ", ", so a comment is not taken
    # for the header if the delimiter is a space or is followed by one.
    if delimiter != SPACES and f"{delimiter} " not in comment:
        cells = _comment_cells(comment, delimiter)
        if len(cells) == width > 1 and not any(map(NUMBER.fullmatch, cells)):
            return _with_header(table, cells, -1)
    if hints.header:
        return _with_header(table, spellings(rows[first].cells, delimiter)[0], first)
    is_doubtful = verdict is None and not hints.columns
    return replace(table, is_doubtful=is_doubtful, comment=_comment_cells(comment, SPACES))


def _with_header(table: Dialect, cells: list[str], at: int) -> Dialect:
    """Returns the table with `cells` as its header.

    `at` is the header's index in `table.rows`, or -1 if the header is the last comment line above
    those rows.
    """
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
    """Returns whether a row has too few filled cells to be a header or data of this width."""
    return sum(map(bool, cells)) < min(width, 2)


def _end_of_comments(text: str, start: int = 0) -> int:
    comments = COMMENTS.match(text, start)
    assert comments
    return comments.end()


def sample_of(head: str) -> str:
    """Returns the lines from which the dialect is inferred: the first lines after any comments."""
    return _sample(head[_end_of_comments(head) :])


def _sample(text: str) -> str:
    """Returns the first `SAMPLE_LINES` lines, or fewer if the lines are long."""
    end = 0
    for count in range(SAMPLE_LINES):
        if (count >= FEWEST_LINES and end > SAMPLE_LENGTH) or end == len(text):
            break
        end = text.find("\n", end) + 1 or len(text)
    return text[:end].removesuffix("\n") + "\n"


def read_head(texts: Iterable[str], name: str) -> tuple[str, Iterator[bytes]]:
    """Returns the head of a table, with enough lines for `dialect_of`, and the remaining runs.

    The arguments and the error are those of `whole_lines`.
    """
    runs, head, top = whole_lines(texts, name), "", 0
    for run in runs:
        head += decode_word(run)
        top = _end_of_comments(head, top)
        lines = head.count("\n", top)
        if lines >= SAMPLE_LINES or (lines >= FEWEST_LINES and len(head) - top > SAMPLE_LENGTH):
            break
    return head, runs


def whole_lines(texts: Iterable[str], name: str) -> Iterator[bytes]:
    """Yields chunks of decoded text as UTF-8, in runs that each end with a line feed.

    Raises:
        W2VError: A line has not ended after `LONGEST_RECORD` characters. The message calls the
            table `name`.
    """
    rest = ""
    for text in chain(texts, [None]):
        lines, end, tail = (("\n" if rest else "") if text is None else text).rpartition("\n")
        if end:
            if BOM in (run := f"{rest}{lines}\n"):  # Files joined with cat each bring a BOM.
                run = run.removeprefix(BOM).replace("\n" + BOM, "\n")
            yield encode_word(run)
        if len(rest := tail if end else rest + tail) > LONGEST_RECORD:
            raise W2VError(f"{name} has a line of more than {LONGEST_RECORD:,} characters")
