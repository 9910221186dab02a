"""Reads analogy questions, scored word pairs, word lists and dictionaries."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from w2vcli.config.reading import UTF8, Decoding
from w2vcli.errors import W2VError
from w2vcli.files.cells import Row, number_in, split_rows
from w2vcli.files.inputs import excerpt, name_of, read_lines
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
    entries = list(_entries(path, decoding))
    for at, (_, line) in enumerate(entries[:_MOST_TITLES]):
        if len(_QUESTION_COLUMN.findall(line)) == 4:
            header, *rows = split_rows(entries[at:], 4)[0]
            if len(_named(_QUESTION_COLUMN, header)) == 4:
                return _table_of_questions(header, rows, name_of(path))
    sections: list[Section] = []
    for number, line in entries:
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


def _table_of_questions(header: Row, rows: list[Row], name: str) -> list[Section]:
    if rows and len(header.cells) == len(rows[0].cells) - 1 and rows[0].cells[0].isdigit():
        header.cells.insert(0, "")  # An index column has no name.
    columns, titles = _named(_QUESTION_COLUMN, header), _named(_SECTION_COLUMN, header)
    sections: dict[str, Section] = {}
    for row in rows:
        words = list(map(row.cell, columns))
        if all(words):
            title = row.cell(titles[0]) if titles else "questions"
            sections.setdefault(title, Section(title, [])).questions.append(words)
        elif any(words):
            raise W2VError(
                f"{name}, line {row.number}: expected four words, found {excerpt(row.line)}"
            )
    if not sections:
        raise W2VError(f"{name} holds no questions")
    return list(sections.values())


def _named(pattern: re.Pattern[str], header: Row) -> list[int]:
    """Returns the columns whose name matches: word1 to word4 in that order, and then any other."""
    places = [place for place, name in enumerate(header.cells) if pattern.fullmatch(name)]
    return sorted(places, key=lambda place: header.cells[place][-1])


def split_words(line: str, expected: int) -> list[str]:
    """Splits at any white space, unless only spaces and tabs give the expected number of words."""
    words = line.split()
    if len(words) != expected and len(plain := BLANKS.split(line.strip(" \t"))) == expected:
        return plain
    return words


def read_pairs(path: str, decoding: Decoding = UTF8) -> list[tuple[str, str, float]]:
    """Returns two words and a score from each row of a table."""
    return scored_pairs(*split_rows(_entries(path, decoding), 3), name_of(path))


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
    rows = split_rows(_entries(path, decoding), 2)[0]
    has_scores = len(rows) > 1 and all(number_in(row.cell(2)) is not None for row in rows[1:])
    for row in rows:
        words = [cell for cell in row.cells if cell]
        if len(words) == 2 or (len(words) == 3 and has_scores):
            pairs.append((words[0], words[1]))
        elif words:
            raise W2VError(
                f"{name_of(path)}, line {row.number}: {excerpt(row.line)} is not a word and its "
                "translation"
            )
    return pairs


def _entries(path: str, decoding: Decoding) -> Iterator[tuple[int, str]]:
    lines = read_lines(path, decoding)
    return ((number, line) for number, line in lines if line.strip() and line[0] != "#")
