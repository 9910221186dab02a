"""Reads analogy questions, scored word pairs, word lists and bilingual dictionaries."""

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
_MOST_TITLES = 5  # A table's header must be within this many lines of the start of the file.
_SECTION_COLUMN = re.compile(r"type|section|category", re.IGNORECASE)


@dataclass
class Section:
    """A named group of analogy questions."""

    name: str
    questions: list[list[str]]


def read_questions(path: str, decoding: Decoding = UTF8) -> list[Section]:
    """Reads analogy questions, each of four words, grouped into sections.

    The file has either the format of word2vec's questions-words.txt, in which `: name` starts a
    section, or a table with a header such as word1, word2, word3, target.

    Raises:
        W2VError: A line does not have four words, or the file has no questions.
    """
    entries = list(read_lines(path, decoding))
    for _, line in entries[:_MOST_TITLES]:
        if len(names := _QUESTION_COLUMN.findall(line)) == 4:
            table = _table(entries, name_of(path), Hints(names, least=4))
            if len(_named(_QUESTION_COLUMN, table)) == 4:
                return _table_of_questions(table)
    sections: list[Section] = []
    for number, line in (entry for entry in entries if entry[1].strip() and entry[1][0] != "#"):
        # The input of the original compute-accuracy program may end with this line.
        if line == "EXIT":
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
    """Returns the indices of the columns whose names match: word1 to word4, then any others."""
    header = table.header or []
    places = [place for place, name in enumerate(header) if pattern.fullmatch(name)]
    return sorted(places, key=lambda place: header[place][-1])


def split_words(line: str, expected: int) -> list[str]:
    """Splits a line into words at any Unicode white space.

    If that does not give `expected` words, but splitting at only spaces and tabs does, that split
    is used instead. So a word may contain a no-break space, for example.
    """
    words = line.split()
    if len(words) != expected and len(plain := BLANKS.split(line.strip(" \t"))) == expected:
        return plain
    return words


def read_pairs(path: str, decoding: Decoding = UTF8) -> list[tuple[str, str, float]]:
    """Reads a word-similarity test set, and returns two words and a score for each row.

    Raises:
        W2VError: The table is empty, its columns are ambiguous, or a row lacks a word or a score.
    """
    return scored_pairs(_table(read_lines(path, decoding), name_of(path), Hints(least=3)))


def read_words(path: str, decoding: Decoding, known: Container[str]) -> list[str]:
    """Reads a list with one word on each line, and skips comment lines (see `is_comment`).

    `known` is the vocabulary. Raises W2VError if the file has no words.
    """
    lines = (line for _, line in read_lines(path, decoding))
    words = [line for line in lines if not is_comment(line, known)]
    if not words:
        raise W2VError(f"{name_of(path)} holds no words")
    return words


def is_comment(line: str, known: Container[str]) -> bool:
    """Returns whether a line is a comment: it starts with # and is not a hashtag in `known`.

    The line is looked up as written and in lower case. A lone # is always a comment.
    """
    return line[0] == "#" and (line == "#" or (line not in known and line.lower() not in known))


def read_dictionary(path: str, decoding: Decoding) -> list[tuple[str, str]]:
    """Reads a word and its translation from each line. A third column of scores is ignored.

    Raises:
        W2VError: A line is not a word and its translation.
    """
    pairs = []
    # A header needs no detection, since it only adds one harmless pair of words.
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
    """Parses numbered lines as a table, and keeps all rows. Lines that start with # are skipped."""
    numbered = dict(lines)
    text = "".join(f"{numbered.get(n + 1, '')}\n" for n in range(max(numbered, default=0)))
    table = dialect_of(text, name, hints)
    rows = split_rows(text.split("\n", table.start)[-1], table.delimiter, table.start + 1)
    return replace(table, rows=[row for row in rows if numbered[row.line][0] != "#"])
