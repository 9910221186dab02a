"""Reads analogy questions, scored word pairs, word lists and dictionaries."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace

from w2vcli.config.reading import UTF8, Decoding
from w2vcli.errors import W2VError
from w2vcli.files.inputs import excerpt, name_of, read_lines
from w2vcli.files.tables.cells import Hints, number_in, split_rows
from w2vcli.files.tables.dialect import Dialect, dialect_of
from w2vcli.formats.pair_columns import scored_pairs
from w2vcli.formats.text import BLANKS

_QUESTION_COLUMN = re.compile(r"word[ _]?[1-4]|target|answer", re.IGNORECASE)
_MOST_TITLES = 5  # The header must be among this many first lines.
_SECTION_COLUMN = re.compile(r"type|section|category", re.IGNORECASE)


@dataclass
class Section:
    """A named group of analogy questions."""

    name: str
    questions: list[list[str]]


def read_questions(path: str, decoding: Decoding = UTF8) -> list[Section]:
    entries = list(read_lines(path, decoding))
    for _, line in entries[:_MOST_TITLES]:
        if len(names := _QUESTION_COLUMN.findall(line)) == 4:
            table = _table(entries, name_of(path), Hints(names, least=4))
            if len(_named(_QUESTION_COLUMN, table)) == 4:
                return _table_of_questions(table)
    sections: list[Section] = []
    for number, line in (entry for entry in entries if entry[1].strip() and entry[1][0] != "#"):
        if line == "EXIT":  # The original's input may end with this.
            break
        words = split_words(line, 4)
        if words[0] == ":" or (line[0] == ":" and len(words) == 1):
            sections.append(Section(line[1:].strip(), []))
        elif len(words) == 4:
            sections = sections or [Section("questions", [])]
            sections[-1].questions.append(words)
        else:
            raise W2VError(
                f"{name_of(path)}, line {number}: expected four words or ': section', "
                f"found {excerpt(line)}"
            )
    if not any(section.questions for section in sections):
        raise W2VError(f"{name_of(path)} holds no questions")
    return sections


def _table_of_questions(table: Dialect) -> list[Section]:
    name = table.name
    columns, titles = _named(_QUESTION_COLUMN, table), _named(_SECTION_COLUMN, table)
    sections: dict[str, Section] = {}
    for row in table.rows:
        words = list(map(row.cell, columns))
        if all(words):
            title = row.cell(titles[0]) if titles else "questions"
            sections.setdefault(title, Section(title, [])).questions.append(words)
        elif any(words):
            raise W2VError(
                f"{name}, line {row.line}: expected four words, found {excerpt(' '.join(words))}"
            )
    if not sections:
        raise W2VError(f"{name} holds no questions")
    return list(sections.values())


def _named(pattern: re.Pattern[str], table: Dialect) -> list[int]:
    """Returns the columns whose name matches: word1 to word4 in that order, and then any other."""
    header = table.header or []
    places = [place for place, name in enumerate(header) if pattern.fullmatch(name)]
    return sorted(places, key=lambda place: header[place][-1])


def split_words(line: str, expected: int) -> list[str]:
    """Splits at any white space, unless only spaces and tabs give the expected number of words."""
    words = line.split()
    if len(words) != expected and len(plain := BLANKS.split(line.strip(" \t"))) == expected:
        return plain
    return words


def read_pairs(path: str, decoding: Decoding = UTF8) -> list[tuple[str, str, float]]:
    """Returns two words and a score from each row of a table."""
    return scored_pairs(_table(read_lines(path, decoding), name_of(path), Hints(least=3)))


def read_words(path: str, decoding: Decoding, known: Container[str]) -> list[str]:
    """Reads a word from each line. `#` starts a comment, unless the line is a known hashtag."""
    lines = (line for _, line in read_lines(path, decoding))
    words = [line for line in lines if not is_comment(line, known)]
    if not words:
        raise W2VError(f"{name_of(path)} holds no words")
    return words


def is_comment(line: str, known: Container[str]) -> bool:
    return line[0] == "#" and (line == "#" or (line not in known and line.lower() not in known))


def read_dictionary(path: str, decoding: Decoding) -> list[tuple[str, str]]:
    """Reads a word and its translation from each line. A score may follow them."""
    pairs = []
    # A header does no harm, since it is only one more pair of words.
    rows = _table(read_lines(path, decoding), name_of(path), Hints(header=False, least=2)).rows
    has_scores = len(rows) > 1 and all(number_in(row.cell(2)) is not None for row in rows[1:])
    for row in rows:
        words = [cell for cell in row.cells if cell]
        if len(words) == 2 or (len(words) == 3 and has_scores):
            pairs.append((words[0], words[1]))
        elif words:
            raise W2VError(
                f"{name_of(path)}, line {row.line}: {excerpt(' '.join(words))} is not a word and "
                "its translation"
            )
    return pairs


def _table(lines: Iterable[tuple[int, str]], name: str, hints: Hints) -> Dialect:
    """Returns a small table with all its rows. A line that starts with # is no row."""
    numbered = dict(lines)
    text = "".join(f"{numbered.get(n + 1, '')}\n" for n in range(max(numbered, default=0)))
    table = dialect_of(text, name, hints)
    rows = split_rows(text.split("\n", table.start)[-1], table.delimiter, table.start + 1)
    return replace(table, rows=[row for row in rows if numbered[row.line][0] != "#"])
