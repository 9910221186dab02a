"""Reads the edges of a graph from plain lists, from tables, or from pairs in memory."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from w2vcli._native.graph.edge_lines import BadLine, split_edges
from w2vcli._native.text.words import LONGEST_TOKEN
from w2vcli.basics.arrays import Floats, Ids
from w2vcli.config.reading import Reading
from w2vcli.config.settings import Settings
from w2vcli.corpus.opening import opened
from w2vcli.corpus.sources.column import Column, cell_text
from w2vcli.corpus.sources.files import GAP, AnySource, Tokens
from w2vcli.corpus.sources.in_memory import Sentences, as_list
from w2vcli.corpus.table_source import TableSource
from w2vcli.corpus.tables.frames import Frames
from w2vcli.corpus.tables.part import Part
from w2vcli.corpus.tables.sheets import whole_lines
from w2vcli.corpus.text.scanner import Scanner
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.files.database import database
from w2vcli.files.inputs import excerpt
from w2vcli.model.vocabulary import encode_word

ROWS_AT_ONCE = 1 << 16
FAULTS = {
    "no name": "does not name two nodes",
    "long name": f"has a name of more than {LONGEST_TOKEN:,} bytes",
    "no weight": "has no weight",
    "bad weight": "has a weight that is not a number from 0 to 3e38",
}
NAME_THE_ENDS = "name the columns of a table with a header, as in `ends='source,target'`"
END_NAME = re.compile(
    rb"((source|src|from|start|head|target|tgt|dst|dest|destination|to|end|tail|node|vertex|id"
    rb"|user|item)[ ._]?)+[12ab]?",
    re.IGNORECASE,
)
HEADER_SAMPLE = 400  # names


class Edges(NamedTuple):
    """A batch of edges, as node ids."""

    sources: Ids
    targets: Ids
    weights: Floats  # This is empty if the graph has none.


@dataclass
class _Lines:
    """Some whole lines, each with an edge. A NUL ends a field if they are `cut`."""

    text: bytes
    place: Callable[[int], str]  # This names the file and the line, given its place in the text.
    is_cut: bool = True
    is_plain: bool = False


class EdgeReader:
    """Turns the sources into batches of edges, and numbers the nodes."""

    def __init__(self, settings: Settings, reading: Reading, threads: int) -> None:
        self._ends = tuple(settings.ends.split(",")) if settings.ends else ()
        self._weight = settings.weight
        fields = (*self._ends, settings.weight) if self._ends and settings.weight else self._ends
        self._reading = replace(reading, by_record=True, edge_fields=fields)
        self._weight_field = 0 if not self._weight else 3 if self._ends else int(self._weight)
        self._threads = threads
        self._scanner = Scanner(self._reading)
        self.names = self._scanner.table  # It numbers the nodes in order of first appearance.
        self._has_warned = False

    def read(self, sources: Sequence[AnySource]) -> Iterator[Edges]:
        for source in opened(sources, self._reading, self._threads):
            is_start = True
            for lines in self._lines_of(source):
                names, weights = self._split(lines)
                if is_start and lines.is_plain and (header := _header(names)):
                    warn(
                        f"{source.name} starts with what looks like a header, {header}, which is "
                        f"left out; {NAME_THE_ENDS}"
                    )
                    names, weights = names.split(b"\0", 2)[2], weights[1:]
                is_start = is_start and not names
                ids = self._scanner.scan(Tokens(names))
                if self.names.overlong:  # Lower case and Unicode forms can make a name longer.
                    raise W2VError(f"{source.name} {FAULTS['long name']}")
                yield Edges(ids[0::2].copy(), ids[1::2].copy(), weights)

    def _split(self, lines: _Lines) -> tuple[bytearray, Floats]:
        try:
            names, weights, with_more = split_edges(
                lines.text, self._weight_field, lines.is_cut, lines.is_plain
            )
        except BadLine as error:
            number, fault = error.args
            cure = ""
            if lines.is_plain and fault == "no name":
                cure = "; if neither white space nor a comma divides them, use `separator`"
            elif lines.is_plain and fault == "bad weight":
                cure = f"; if this is a header, {NAME_THE_ENDS}"
            raise W2VError(f"{self._quoted(lines, number)} {FAULTS[fault]}{cure}") from None
        if with_more is not None:
            self._warn_of_unused(
                f"{self._quoted(lines, with_more)} has a third field, which is not used; if it is "
                "a weight, use `weight=3`. If the names hold spaces, use `separator`"
            )
        return names, weights

    def _quoted(self, lines: _Lines, number: int) -> str:
        line = lines.text.split(b"\n", number + 1)[number].decode(errors="replace")
        return (
            f"{lines.place(number)}: {excerpt(line.replace(GAP, self._reading.separator or ','))}"
        )

    def _warn_of_unused(self, message: str) -> None:
        if not self._has_warned:
            warn(message)
        self._has_warned = True

    def _lines_of(self, source: AnySource) -> Iterator[_Lines]:
        if isinstance(source, TableSource):
            return self._table_lines(source)
        if isinstance(source, Frames):
            raise SettingsError(f"a table needs `ends`, two of its columns: {source.columns()}")
        if isinstance(source, Sentences | Column):
            return _pair_lines(source.sentences if isinstance(source, Sentences) else source.cells)
        return self._plain_lines(source)

    def _plain_lines(self, source: AnySource) -> Iterator[_Lines]:
        separator = self._reading.separator
        texts = (str(text) for text in source.read(self._reading.decoding))
        first = 1
        for text in whole_lines(texts, source.name):
            cut = text.replace(encode_word(separator), b"\0") if separator else text
            place = partial(_numbered, f"{source.name}, line", first)
            yield _Lines(cut, place, is_cut=bool(separator), is_plain=True)
            first += text.count(b"\n")

    def _table_lines(self, source: TableSource) -> Iterator[_Lines]:
        columns = [f"c{number}" for number in range(len(self._reading.edge_fields))]
        cells = ", ".join(f"coalesce({column}, '')" for column in columns)
        line = f"translate(concat_ws(chr(0), {cells}), chr(10) || chr(13), '  ')"
        with database(self._threads, spills=False) as db:
            for part in source.parts(db):
                self._check_other_columns(part)
                query = f"SELECT {line} FROM ({part.query}) AS part({', '.join(columns)})"
                first = 0
                with part.blamed():
                    for rows in db.batches(query, ROWS_AT_ONCE, **part.parameters):
                        text = encode_word("".join(f"{row}\n" for (row,) in rows))
                        yield _Lines(text, partial(_place_in_table, part, first))
                        first += len(rows)

    def _check_other_columns(self, part: Part) -> None:
        ends = {end.casefold() for end in self._ends}
        others = [name for name in part.columns if name.strip().casefold() not in {*ends, ""}]
        likely = [name for name in others if len(others) == 1 or "weight" in name.casefold()]
        if likely and not self._weight:
            self._warn_of_unused(
                f"{part.name}: the column {likely[0]!r} is not used; if it holds weights, name it "
                "with `weight`"
            )


def _pair_lines(pairs: Iterable[Any]) -> Iterator[_Lines]:
    numbered = enumerate(pairs, 1)
    while rows := list(islice(numbered, ROWS_AT_ONCE)):
        text = "".join(_as_line(number, pair) for number, pair in rows)
        yield _Lines(encode_word(text), partial(_numbered, "edge", rows[0][0]))


def _as_line(number: int, pair: Any) -> str:
    try:
        cells = [cell_text(cell) or "" for cell in as_list(pair, number)]
    except (TypeError, UnicodeError, W2VError):
        raise W2VError(
            f"edge {number:,} is {excerpt(str(pair))}, not two names and perhaps a weight"
        ) from None
    if any(GAP in cell or "\n" in cell for cell in cells):
        raise W2VError(f"edge {number:,}: a name is a list, or holds a line feed")
    return GAP.join(cells) + "\n"


def _numbered(what: str, first: int, number: int) -> str:
    return f"{what} {first + number}"


def _place_in_table(part: Part, first: int, number: int) -> str:
    return f"{part.name}, {part.place(first + number)}"


def _header(names: bytearray) -> str | None:
    """Returns the first edge if it looks like a header: its names are unlike those after it."""
    sample = names.split(b"\0", HEADER_SAMPLE)[:-1]
    first, rest = sample[:2], sample[2:]
    if not rest or any(name.isdigit() or name in rest for name in first):
        return None
    are_known = all(END_NAME.fullmatch(name) for name in first)
    are_known = are_known and not any(END_NAME.fullmatch(name) for name in rest)
    if are_known or all(name.isdigit() for name in rest):
        return " and ".join(excerpt(name.decode(errors="replace")) for name in first)
    return None
