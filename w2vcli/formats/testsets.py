"""Analogy questions, scored word pairs and word lists."""

import csv
import math
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from w2vcli.errors import W2VError
from w2vcli.files.reading import excerpt, name_of, read_lines
from w2vcli.formats.text import BLANKS
from w2vcli.settings import UTF8, Decoding

BAD_SCORE = re.compile(r"^(nan?|n/a|null|none|inf(inity)?)$|\d[.,]\d", re.IGNORECASE)
FILLER = re.compile(r"[,;\s]*|sep=.")  # what spreadsheets add


@dataclass
class Section:
    name: str
    questions: list[list[str]]


def read_questions(path: str, decoding: Decoding = UTF8) -> list[Section]:
    sections: list[Section] = []
    for number, line in _entries(path, decoding):
        if line == "EXIT":  # how the original's input may end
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


def split_words(line: str, expected: int) -> list[str]:
    """Splits at any white space, unless spaces and tabs alone give the number expected."""
    words = line.split()
    if len(words) != expected and len(plain := BLANKS.split(line.strip(" \t"))) == expected:
        return plain
    return words


def read_pairs(path: str, decoding: Decoding = UTF8) -> list[tuple[str, str, float]]:
    """Rows of two words and a score. Under a header, the score is the first number after them."""
    name, pairs = name_of(path), []
    lines = [
        (number, line) for number, line in _entries(path, decoding) if not FILLER.fullmatch(line)
    ]
    columns, score_column = 3, 2
    if len(lines) > 1 and _is_header(header := _fields(lines[0][1])):
        del lines[0]
        if len(fields := _fields(lines[0][1])) == len(header):
            columns = len(header)
            score_column = next((c for c in range(2, columns) if _score(fields[c]) is not None), 2)
    for number, line in lines:
        fields = _fields(line)
        if len(fields) != columns or (score := _score(fields[score_column])) is None:
            raise W2VError(
                f"{name}, line {number}: expected two words and a score, found {excerpt(line)}"
            )
        pairs.append((fields[0], fields[1], score))
    if not pairs:
        raise W2VError(f"{name} holds no pairs")
    return pairs


def _is_header(fields: list[str]) -> bool:
    """A first row with anything like a score, or a missing one, is data."""
    return len(fields) >= 3 and fields[2][0].isalpha() and not BAD_SCORE.search(fields[2])


def _fields(line: str) -> list[str]:
    """Split at the first kind of separator that gives three fields."""
    if len(line) < csv.field_size_limit():
        for separator in "\t;, ":
            row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            fields = [field.strip() for field in row if field.strip()]
            if len(fields) >= 3:
                return fields
    return line.split()


def _score(field: str) -> float | None:
    try:
        score = float(field.replace(",", "."))
    except ValueError:
        return None
    return score if math.isfinite(score) else None


def read_words(path: str, decoding: Decoding, known: Container[str]) -> list[str]:
    """A word a line. A known word that starts with `#`, such as a hashtag, is no comment."""
    lines = (line for _, line in read_lines(path, decoding))
    words = [line for line in lines if line[0] != "#" or (line in known and line != "#")]
    if not words:
        raise W2VError(f"{name_of(path)} holds no words")
    return words


def _entries(path: str, decoding: Decoding) -> Iterator[tuple[int, str]]:
    lines = read_lines(path, decoding)
    return ((number, line) for number, line in lines if line.strip() and line[0] != "#")
