"""Turns each kind of source into lines of edges with a layout: files, tables, pairs, matrices."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from w2vcli._native.graph.edge_lines import Splitter
from w2vcli.config.reading import Reading
from w2vcli.corpus.graphs.columns import Columns, EdgeOptions, Sample, choose_columns
from w2vcli.corpus.graphs.layout import Layout, laid_out
from w2vcli.corpus.opening import data_files, opened
from w2vcli.corpus.sources.column import Column, cell_text
from w2vcli.corpus.sources.files import GAP, AnySource, Member, Source
from w2vcli.corpus.sources.in_memory import Sentences, as_list
from w2vcli.corpus.table_source import TableSource
from w2vcli.corpus.tables.frames import Frames
from w2vcli.corpus.tables.part import Part
from w2vcli.corpus.tables.sheets import whole_lines
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.database import PARQUET, database
from w2vcli.files.inputs import BOM, excerpt
from w2vcli.model.vocabulary import encode_word

ROWS_AT_ONCE = 1 << 16
SAMPLE_ROWS = 1000
WIDEST_EDGE = 8  # A row with more fields than this is probably no edge.
JSON = re.compile(r"\s*\[?\s*\{\s*\"")


@dataclass
class Lines:
    """Some whole lines of one list."""

    text: bytes
    layout: Layout
    place: Callable[[int], str]  # This names the list and the line, given its number in the text.


def lines_of(
    sources: Sequence[AnySource], options: EdgeOptions, reading: Reading, threads: int
) -> Iterator[Lines]:
    files = opened(sources, reading, threads)
    for source in data_files(files) if options.ends else files:
        if isinstance(source, Sentences | Column):
            rows = source.sentences if isinstance(source, Sentences) else source.cells
            yield from _matrix(rows, options) if hasattr(rows, "tocoo") else _pairs(rows, options)
            continue
        head = b""
        if isinstance(source, Member):
            source = replace(source, data=chain([head := next(source.data, b"")], source.data))
        elif isinstance(source, Source):
            head = source.peek()
        start = head[:1000].decode(reading.decoding.encoding, "replace").lstrip(BOM)
        if isinstance(source, Frames) or head.startswith(PARQUET) or JSON.match(start):
            yield from _table(source, options, reading, threads)
        else:
            yield from _text(source, options, reading)


def _text(source: AnySource, options: EdgeOptions, reading: Reading) -> Iterator[Lines]:
    runs = whole_lines(map(str, source.read(reading.decoding)), source.name)
    layout, texts = laid_out(runs, source.name, options, reading.separator)
    if layout:
        first = layout.first_line
        for text in texts:
            yield Lines(text, layout, partial(_numbered, f"{source.name}, line", first))
            first += int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


def _table(source: Any, options: EdgeOptions, reading: Reading, threads: int) -> Iterator[Lines]:
    """Reads a table that has typed columns. DuckDB gives the chosen ones as text."""
    chosen: list[str] = []

    def pick(examples: Mapping[str, str]) -> list[str]:
        sample = Sample(source.name, list(examples), [list(examples.values())], len(examples))
        if options.settings.adjacency or not options.ends:
            raise SettingsError(f"{source.name} needs `ends`, two of its columns: {list(examples)}")
        names = list(examples)
        chosen[:] = [names[at] for at in choose_columns(sample, options) if at >= 0]
        return chosen

    tables = TableSource(source.name, [source], replace(reading, pick_fields=pick), threads)
    with database(threads, spills=False) as db:
        for part in tables.parts(db):
            sample = Sample(part.name, chosen[:], [], len(chosen))
            layout = Layout(Splitter(GAP.encode()), sample, Columns(0, 1, 2 if chosen[2:] else -1))
            columns = [f"c{number}" for number in range(len(chosen))]
            cells = ", ".join(f"coalesce({column}, '')" for column in columns)
            line = f"translate(concat_ws(chr(0), {cells}), chr(10) || chr(13), '  ')"
            query = f"SELECT {line} FROM ({part.query}) AS part({', '.join(columns)})"
            first = 0
            with part.blamed():
                for rows in db.batches(query, ROWS_AT_ONCE, **part.parameters):
                    text = encode_word("".join(f"{row}\n" for (row,) in rows))
                    yield Lines(text, layout, partial(_place_in_table, part, first))
                    first += len(rows)


def _pairs(rows: Any, options: EdgeOptions) -> Iterator[Lines]:
    """Reads pairs. A few long rows are columns, as in an `edge_index`."""
    is_array, is_plain = hasattr(rows, "shape"), not (options.settings.adjacency or options.insists)
    rows = iter(np.asarray(rows) if is_array else rows)
    first = list(islice(rows, 4))
    widths = {len(row) if isinstance(row, list | tuple | np.ndarray) else 0 for row in first}
    is_wide = is_plain and len(widths) == 1 and max(widths) > (3 if is_array else WIDEST_EDGE)
    is_triangle = is_plain and is_array and widths == {3} and not options.settings.weight
    if (is_wide and len(first) in (2, 3)) or (is_triangle and len(first) == 2):
        return _in_memory(zip(*first, strict=True), options)
    if is_wide and max(widths) > WIDEST_EDGE:
        raise W2VError(
            f"an edge has {max(widths):,} fields; give a dense matrix as a SciPy sparse one, or "
            "name the fields with `ends`"
        )
    return _in_memory(chain(first, rows), options)


def _matrix(matrix: Any, options: EdgeOptions) -> Iterator[Lines]:
    """Reads a SciPy sparse matrix. Its values are weights, and a square one has one side."""
    if options.insists or options.settings.adjacency:
        raise SettingsError("a sparse matrix has no use for `ends` or `adjacency`")
    entries = matrix.tocoo()
    columns = [entries.row, entries.col, entries.data.astype(float)]
    columns = [column[entries.data != 0] for column in columns]
    if (columns[2] == 1).all() and options.settings.weight is None:
        del columns[2]
    rows: Iterable[Any] = zip(*columns, strict=True)
    has_two_sides = matrix.shape[0] != matrix.shape[1]
    if not (has_two_sides or options.settings.bipartite):  # A loop keeps a node with no edge.
        lone = np.setdiff1d(np.arange(matrix.shape[0]), np.concatenate(columns[:2]))
        rows = chain(rows, ((node, node, 1)[: len(columns)] for node in lone))
    yield from _in_memory(rows, options, has_values=True, has_two_sides=has_two_sides)


def _in_memory(
    rows: Iterable[Any], options: EdgeOptions, has_values: bool = False, has_two_sides: bool = False
) -> Iterator[Lines]:
    numbered, layout = enumerate(rows, 1), None
    while batch := list(islice(numbered, ROWS_AT_ONCE)):
        lines = [_as_line(number, row) for number, row in batch]
        if not layout:
            cells = [line[:-1].split(GAP) for line in lines[:SAMPLE_ROWS]]
            sample = Sample("the list of edges", None, cells, max(len(cells[0]), 2))
            is_adjacency = options.settings.adjacency
            columns = None if is_adjacency else choose_columns(sample, options, has_values)
            layout = Layout(Splitter(GAP.encode()), sample, columns, has_two_sides)
        yield Lines(encode_word("".join(lines)), layout, partial(_numbered, "edge", batch[0][0]))


def _as_line(number: int, row: Any) -> str:
    try:
        cells = [cell_text(cell) or "" for cell in as_list(row, number)]
    except (TypeError, UnicodeError, W2VError):
        raise W2VError(
            f"edge {number:,} is {excerpt(str(row))}, not two names and perhaps a weight; from "
            "NetworkX, give G.edges or G.edges(data='weight')"
        ) from None
    if any(GAP in cell or "\n" in cell for cell in cells):
        raise W2VError(f"edge {number:,}: a name is a list, or holds a line feed")
    return GAP.join(cells) + "\n"


def _numbered(what: str, first: int, number: int) -> str:
    return f"{what} {first + number}"


def _place_in_table(part: Part, first: int, number: int) -> str:
    return f"{part.name}, {part.place(first + number)}"
