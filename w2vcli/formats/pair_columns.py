"""Finds the two word columns and the score column of a word-similarity test set.

Published test sets differ in their layout, so columns are recognised by their names, or else by
their contents. docs/reading.md describes the test sets for users.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from w2vcli.errors import W2VError
from w2vcli.files.inputs import excerpt
from w2vcli.files.tables.cells import Row, number_in
from w2vcli.files.tables.dialect import Dialect

WORD_NAME = re.compile(r"(w|word|wort|term|item|lemma|token|concept|verb|id)[ _#-]*[12ab]", re.I)
SCORE_NAME = re.compile(r"score|sim|mean|human|rating|relatedness|gold", re.I)
# A column with such a name holds a deviation or a number of ratings, and is not the score.
SPREAD_NAME = re.compile(
    r"(?<![a-z])(sd|std|stdev|var|variance|n|num|count|ratings)(?![a-z])", re.I
)
ID_NAME = re.compile(r"|#|n[or]\.?|row|index|(.*[ _])?id|unnamed: 0", re.I)
COUNTED = re.compile(r"(\D*)(\d{1,18})")


@dataclass
class Column:
    """One column of a test set, and what its cells look like."""

    place: int
    name: str | None
    cells: list[str]  # Empty cells are left out.

    def __str__(self) -> str:
        return f"{self.place + 1} ({excerpt(self.name or self.cells[0])})"

    @property
    def is_numbers(self) -> bool:
        """Whether more than half of the cells are numbers."""
        return 2 * sum(number_in(cell) is not None for cell in self.cells) > len(self.cells)

    @property
    def is_named_score(self) -> bool:
        """Whether the column is numeric and is named like a score, such as `similarity`."""
        name = self.name or ""
        return bool(SCORE_NAME.search(name) and not SPREAD_NAME.search(name)) and self.is_numbers

    @property
    def is_whole(self) -> bool:
        """Whether all cells are integers."""
        return all(cell.lstrip("-").isdigit() for cell in self.cells)

    @property
    def is_id(self) -> bool:
        """Whether the column is named like an id, or counts up as 1, 2, 3 or p1, p2, p3."""
        if self.name is not None and ID_NAME.fullmatch(self.name):
            return True
        found = [match for cell in self.cells if (match := COUNTED.fullmatch(cell))]
        steps = (a[1] == b[1] and int(a[2]) + 1 == int(b[2]) for a, b in pairwise(found))
        return 1 < len(found) == len(self.cells) and all(steps)

    @property
    def is_label(self) -> bool:
        """Whether the column seems to hold tags, such as parts of speech, and not words.

        Tags are short or in capitals, or else there are only a few distinct values.
        """
        kinds = set(self.cells)
        short = all(cell.isascii() and (len(cell) < 3 or cell.isupper()) for cell in kinds)
        return short or len(kinds) <= min(len(self.cells) / 2, 12)


def scored_pairs(table: Dialect) -> list[tuple[str, str, float]]:
    """Returns the two words and the score from each row of a table.

    Raises:
        W2VError: The table is empty, its columns are ambiguous, or a row lacks a word or a score.
    """
    name, header, rows = table.name, list(table.header or []), list(table.rows)
    if not rows:
        raise W2VError(f"{name} holds no pairs")
    # If every row has exactly three filled cells, the empty cells come from tabs that only align
    # the columns.
    if all(sum(map(bool, row.cells)) == 3 for row in rows):
        rows = [Row(row.line, list(filter(None, row.cells))) for row in rows]
        header = list(filter(None, header))
    first, second, score = _places(_columns(header, rows), f"{name}, line {rows[0].line}")
    pairs = []
    for row in rows:
        if not (row.cell(first) or row.cell(second) or row.cell(score)):
            continue  # The row has only an id.
        # A decimal comma in a CSV file gives a row more cells than the header has.
        too_long = header and any(row.cells[len(header) :])
        has_words = row.cell(first) and row.cell(second)
        if (value := number_in(row.cell(score))) is None or too_long or not has_words:
            raise W2VError(
                f"{name}, line {row.line}: expected two words and a score, "
                f"found {excerpt(' '.join(row.cells))}"
            )
        pairs.append((row.cell(first), row.cell(second), value))
    return pairs


def _columns(header: list[str], rows: list[Row]) -> list[Column]:
    width = max(len(row.cells) for row in rows)
    columns = [Column(at, None, [c for row in rows if (c := row.cell(at))]) for at in range(width)]
    for column, name in zip(columns, header, strict=False):
        column.name = name
    return [column for column in columns if column.cells]


def _places(columns: list[Column], place: str) -> list[int]:
    """Returns the column indices of the first word, the second word and the score.

    `place` is the file and line to name in an error message.
    """

    def ambiguous(what: str, among: list[Column]) -> W2VError:
        return W2VError(
            f"{place}: cannot tell {what} among the columns {', '.join(map(str, among))}; "
            "add a header with the column names word1, word2 and score"
        )

    if len(columns) < 3:
        raise W2VError(f"{place}: expected two words and a score, found {len(columns)} column(s)")
    has_header = columns[0].name is not None
    words = [column for column in columns if WORD_NAME.fullmatch(column.name or "")]
    if len(words) != 2:
        words = _unnamed_words(columns, has_header)
    if len(words) != 2:
        raise ambiguous("the two words", words)

    others = [column for column in columns if column not in words]
    numbers = [column for column in others if column.is_numbers] or others
    numbers = [column for column in numbers if not column.is_id] or numbers[-1:]
    named = [column for column in numbers if column.is_named_score]
    after = [column for column in numbers if column.place > words[1].place]
    scores = named or after or numbers
    # If several numeric columns follow the words, the first is taken as the mean score and the rest
    # as individual ratings. But exactly two such columns without a header may be one number that
    # was split at its decimal comma, as in 7,5. They are refused as ambiguous, unless the first
    # column has decimals and the second column has only integers.
    is_mean = not scores[0].is_whole and scores[-1].is_whole
    if len(scores) > 1 and not named and (not after or not (has_header or is_mean or scores[2:])):
        raise ambiguous("the score", scores)
    return [words[0].place, words[1].place, scores[0].place]


def _unnamed_words(columns: list[Column], has_header: bool) -> list[Column]:
    """Finds the two word columns by their contents. Returns more columns if that is ambiguous."""
    texts = [column for column in columns if not column.is_numbers]
    # The words themselves may be numbers, such as item ids. If that is possible, the word columns
    # are chosen by their position.
    if len(texts) < 2 or (len(columns) == 3 and columns[2].is_numbers):
        rest = columns[len(columns) > 3 and columns[0].is_id :]
        rest.sort(key=lambda column: column.is_named_score)
        return rest[:2] if len(rest) == 3 or has_header else rest
    while len(texts) > 2 and (texts[0].is_id or (texts[0].is_label and not texts[2].is_label)):
        del texts[0]
    rival = texts[2:] and texts[2].place == texts[1].place + 1 and not texts[2].is_label
    return texts[:3] if rival and not has_header else texts[:2]
