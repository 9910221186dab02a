"""The table of phrases that the `phrases` command writes, and that the `--phrases` option reads."""

from collections.abc import Iterable, Iterator
from typing import Any

from w2vcli.basics.escapes import cell
from w2vcli.config.reading import Decoding
from w2vcli.errors import W2VError
from w2vcli.files.inputs import excerpt, name_of, read_lines
from w2vcli.files.tables.cells import SPACES, Hints, number_in, split_rows
from w2vcli.files.tables.dialect import dialect_of

COLUMNS = ["phrase", "score", "count", "joined", "pass"]


def encode(passes: Iterable[Iterable[Any]]) -> Iterator[bytes]:
    """Yields the bytes of a tab-separated table with a header and a row for each phrase.

    `passes` has the phrases that each pass over the corpus found. Each phrase must have the
    attributes `first`, `second`, `score`, `count` and `joined`.
    """
    yield "\t".join(COLUMNS).encode() + b"\n"
    for number, phrases in enumerate(passes, 1):
        for p in phrases:
            phrase = cell(f"{p.first}_{p.second}")
            yield f"{phrase}\t{p.score:.2f}\t{p.count}\t{p.joined}\t{number}\n".encode()


def read(path: str, decoding: Decoding) -> tuple[tuple[str, ...], ...]:
    """Reads a table of phrases, and returns the phrases of each pass.

    A plain list with one phrase on each line is accepted too, and counts as a single pass.

    Raises:
        W2VError: A line is neither a row of the table nor a phrase.
    """
    passes: dict[int, list[str]] = {}
    lines = dict(read_lines(path, decoding.for_own_files))
    text = "\n".join([*lines.values(), ""])
    # A spreadsheet may have saved the table with another delimiter.
    table = dialect_of(text, name_of(path), Hints(["phrase", "pass"]))
    is_table = table.width >= len(COLUMNS) and table.delimiter != SPACES
    names, numbers = COLUMNS, list(lines)
    for place, cells in split_rows(text, table.delimiter if is_table else "\t"):
        line = lines[number := numbers[place - 1]]
        if {"phrase", "pass"} <= set(header := [name.lower() for name in cells]):
            names = header
        else:
            row = dict(zip(names, cells, strict=False))
            step = number_in(row["pass"]) if len(cells) == len(names) else None
            phrase = line if step is None else row["phrase"]
            if (step is None and len(cells) > 1) or not set(phrase) & set("_ "):
                raise W2VError(
                    f"{name_of(path)}, line {number}: expected a phrase such as new_york, found "
                    f"{excerpt(line)}; give a list with one phrase on each line, or the table that "
                    "w2v phrases writes with the option `scores`"
                )
            passes.setdefault(1 if step is None else int(step), []).append(phrase)
    return tuple(tuple(passes[number]) for number in sorted(passes))
