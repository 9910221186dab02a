"""Prints rankings of words."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from w2vcli._escapes import cell
from w2vcli.cli.display import print_table, printable, to_json

if TYPE_CHECKING:
    from w2vcli import WordVectors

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
        opening = "["
        for query, ranking in answers:  # streamed: a table of all words may not fit in memory
            answer = {"query": list(query), "results": listed(ranking)}
            print(opening + to_json(answer | unseen_among(query, vectors)), end="")
            opening = ",\n"
        print("[]" if opening == "[" else "]")
        return
    for query, ranking in answers:
        title = " ".join(query)
        if style == "tsv":
            title = cell(title)
            sys.stdout.write(
                "".join([f"{title}\t{cell(word)}\t{score:.6f}\n" for word, score in ranking])
            )
            continue
        if style == "titled":
            print(f"{printable(title)}:")
        indent = "  " * (style == "titled")
        print_table(((indent + word, f"{score:.4f}") for word, score in ranking), "<>")
