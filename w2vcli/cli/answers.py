"""Prints rankings of words."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from w2vcli.cli.display import print_table, printable, to_json
from w2vcli.escapes import cell

if TYPE_CHECKING:
    from w2vcli import WordVectors
    from w2vcli.api.predicting import Prediction

Ranking = Sequence[tuple[str, float]]
Answer = tuple[Sequence[str], Ranking]


def listed(ranking: Ranking) -> list[dict[str, object]]:
    return [{"word": word, "score": score} for word, score in ranking]


def unseen_among(query: Sequence[str], vectors: "WordVectors | None") -> dict[str, list[str]]:
    """For JSON: the words whose vectors come from their spelling, if there are any."""
    unseen = vectors.unseen(*query) if vectors else []
    return {"unseen": unseen} if unseen else {}


def print_answers(
    answers: Iterable[Answer], style: str, vectors: "WordVectors | None" = None
) -> None:
    """The style is `table`, `titled` (a table under each query), `tsv` or `json`."""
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
        indent = "  " * (style == "titled")
        print_table(((indent + word, f"{score:.4f}") for word, score in ranking), "<>")


def print_predictions(table: "Iterable[Prediction]", as_json: bool) -> None:
    if as_json:
        _print_list({"id": p.id, "query": p.history, "results": listed(p.results)} for p in table)
        return
    for prediction in table:
        _print_rows(prediction.id, prediction.results, ".6g")


def _print_list(documents: Iterable[object]) -> None:
    """As they come: a table of all words may not fit in memory."""
    opening = "["
    for document in documents:
        print(opening + to_json(document), end="")
        opening = ",\n"
    print("[]" if opening == "[" else "]")


def _print_rows(title: str, ranking: Ranking, digits: str) -> None:
    title = cell(title)
    sys.stdout.write("".join([f"{title}\t{cell(w)}\t{score:{digits}}\n" for w, score in ranking]))
