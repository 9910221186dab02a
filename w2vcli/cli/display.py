"""Prints results on stdout, as tables or as JSON."""

import json
import math
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from w2vcli.basics.escapes import cell
from w2vcli.basics.escapes import printable as printable

if TYPE_CHECKING:
    from w2vcli import WordVectors
    from w2vcli.api.objects.predictions import Prediction
Ranking = Sequence[tuple[str, float]]  # Words with their scores, best first.
Answer = tuple[Sequence[str], Ranking]  # The words of a query, and its results.


def to_json(document: object) -> str:
    """Returns `document` as one line of JSON, with control characters escaped and NaN as null."""
    text = json.dumps(_without_nan(document), ensure_ascii=False)
    # json escapes the other control characters itself.
    return re.sub("[\x7f-\x9f]", lambda control: f"\\u{ord(control[0]):04x}", text)


def _without_nan(value: object) -> object:
    """Replaces NaN and infinity, which JSON lacks, with None at any depth."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_nan, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def width(text: str) -> int:
    """Returns the text's width in a terminal: 2 for a Chinese character, 0 for a combining mark."""
    if text.isascii():
        return len(text)
    visible = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)


def print_table(rows: Iterable[Sequence[object]], align: str) -> None:
    """Prints aligned columns. `align` has a character for each column: < for left, > for right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell + " " * (full - width(cell)) if side == "<" else " " * (full - width(cell)) + cell
            for cell, full, side in zip(row, widths, align, strict=True)
        )
        print("  ".join(padded).rstrip(" "))


def listed(ranking: Ranking) -> list[dict[str, object]]:
    """Returns a ranking in its JSON form: a list of objects with `word` and `score`."""
    return [{"word": word, "score": score} for word, score in ranking]


def unseen_among(query: Sequence[str], vectors: "WordVectors | None") -> dict[str, list[str]]:
    """Returns the JSON entry `unseen`, or an empty dict if the entry would list no words.

    The entry lists the query's out-of-vocabulary words whose vectors are built from character
    n-grams.
    """
    unseen = vectors.unseen(*query) if vectors else []
    return {"unseen": unseen} if unseen else {}


def print_answers(
    answers: Iterable[Answer], style: str, vectors: "WordVectors | None" = None
) -> None:
    """Prints each answer as soon as `answers` yields it.

    Args:
        answers: Pairs of a query and its ranking.
        style: `table` prints words and scores, and `titled` adds the query above each table.
            `tsv` prints lines of query, word and score. `json` prints one list of all answers.
        vectors: If given, the JSON also lists each query's out-of-vocabulary words.
    """
    if style == "json":
        _print_list(
            {"query": list(query), "results": listed(ranking)} | unseen_among(query, vectors)
            for query, ranking in answers
        )
        return
    for query, ranking in answers:
        title = " ".join(query)
        if style == "tsv":
            _print_rows(title, ranking, ".6f")
            continue
        if style == "titled":
            print(f"{printable(title)}:")
        indent = "  " if style == "titled" else ""
        print_table(((indent + word, f"{score:.4f}") for word, score in ranking), "<>")


def print_predictions(table: "Iterable[Prediction]", as_json: bool) -> None:
    """Prints predictions as a JSON list, or as tab-separated lines of id, word and score."""
    if as_json:
        _print_list({"id": p.id, "query": p.history, "results": listed(p.results)} for p in table)
        return
    for prediction in table:
        _print_rows(prediction.id, prediction.results, ".6g")


def _print_list(documents: Iterable[object]) -> None:
    """Prints a JSON list item by item, because a table of all words may not fit in memory."""
    opening = "["
    for document in documents:
        print(opening + to_json(document), end="")
        opening = ",\n"
    print("[]" if opening == "[" else "]")


def _print_rows(title: str, ranking: Ranking, digits: str) -> None:
    title = cell(title)
    sys.stdout.write("".join([f"{title}\t{cell(w)}\t{score:{digits}}\n" for w, score in ranking]))
