"""Prints rankings of words."""

import sys
from collections.abc import Iterable, Sequence

from w2vcli._escapes import cell
from w2vcli.cli.display import print_table, printable, to_json

Ranking = Sequence[tuple[str, float]]
Answer = tuple[Sequence[str], Ranking]


def listed(ranking: Ranking) -> list[dict[str, object]]:
    return [{"word": word, "score": score} for word, score in ranking]


def print_answers(answers: Iterable[Answer], style: str) -> None:
    """The style is `table`, `titled` (a table under each query), `tsv` or `json`."""
    if style == "json":
        opening = "["
        for query, ranking in answers:  # streamed: a table of all words may not fit in memory
            print(opening + to_json({"query": list(query), "results": listed(ranking)}), end="")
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
