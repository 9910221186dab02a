"""Turns each kind of source into batches of edges: files, tables, pairs, arrays and graphs."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from w2vcli._native.graph.edge_lines import Splitter
from w2vcli.basics.arrays import Doubles, Ints, row_slices
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.graphs.columns import Columns, EdgeOptions, choose_columns
from w2vcli.corpus.graphs.declared import Declared
from w2vcli.corpus.graphs.layout import Layout, laid_out
from w2vcli.corpus.opening import data_files, opened
from w2vcli.corpus.sources.column import Column, cell_text
from w2vcli.corpus.sources.files import GAP, AnySource, Member, Source
from w2vcli.corpus.sources.in_memory import Sentences, as_list
from w2vcli.corpus.sources.libraries import library_of
from w2vcli.corpus.table_source import TableSource
from w2vcli.corpus.tables.frames import Frames
from w2vcli.corpus.tables.part import Part
from w2vcli.errors import SettingsError, W2VError
from w2vcli.files.database import PARQUET, database
from w2vcli.files.inputs import BOM, excerpt
from w2vcli.files.tables.cells import Row
from w2vcli.files.tables.dialect import SAMPLE_LINES, Dialect
from w2vcli.model.vocabulary import LARGEST_ID, encode_word

ROWS_AT_ONCE = 1 << 16
WIDEST_EDGE = 8  # A row with more fields than this is probably not an edge.
JSON = re.compile(r"\s*\[?\s*\{\s*\"")
BAD_WEIGHT = "has a weight that is not a number from 0 to 3e38"
IN_MEMORY = "the list of edges"


@dataclass
class Lines:
    """A batch of whole lines from one edge list."""

    text: bytes
    layout: Layout
    # Given a line's index in `text`, returns its location for a message, such as "a.txt, line 7".
    place: Callable[[int], str]


@dataclass
class Numbers:
    """The edges of an array or a sparse matrix, whose nodes are whole numbers."""

    ends: Ints  # Each edge is a row of two nodes.
    weights: Doubles | None
    layout: Layout


def lines_of(
    sources: Sequence[AnySource], options: EdgeOptions, reading: ReadingJob, threads: int
) -> Iterator[Lines | Numbers]:
    """Yields the edges of all sources in batches: `Numbers` if numeric, and otherwise `Lines`.

    The arguments and the errors are those of `read_edges` in `edges.py`.
    """
    files = opened(sources, reading, threads)
    for source in data_files(files) if options.ends else files:
        if isinstance(source, Sentences | Column):
            rows = source.sentences if isinstance(source, Sentences) else source.cells
            read = _matrix if hasattr(rows, "tocoo") else _pairs
            yield from (_networkx if library_of(rows) == "networkx" else read)(rows, options)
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


def _text(source: AnySource, options: EdgeOptions, reading: ReadingJob) -> Iterator[Lines]:
    texts = map(str, source.read(reading.decoding))
    layout, runs = laid_out(texts, source.name, options, reading)
    first = layout.table.start + 1
    for text in runs:
        yield Lines(text, layout, partial(_numbered, f"{source.name}, line", first))
        first += int(np.count_nonzero(np.frombuffer(text, np.uint8) == ord("\n")))


def _table(source: Any, options: EdgeOptions, reading: ReadingJob, threads: int) -> Iterator[Lines]:
    """Reads edges from Parquet, JSON or a data frame, with DuckDB casting the columns to text."""
    chosen: list[str] = []

    def pick(examples: Mapping[str, str]) -> list[str]:
        table = Dialect(source.name, list(examples), [Row(0, [*examples.values()])], len(examples))
        if options.settings.adjacency:
            raise SettingsError(
                f"`adjacency` cannot read {source.name}, because Parquet, JSON and data frames "
                "must have one edge in each record; name the source and target columns with "
                "`ends` instead, or write the adjacency list as text"
            )
        if not options.ends:
            raise SettingsError(
                f"{source.name} needs `ends` to name its source and target columns, from "
                f"{list(examples)}"
            )
        names = list(examples)
        chosen[:] = [names[at] for at in choose_columns(table, options) if at >= 0]
        return chosen

    tables = TableSource(source.name, [source], reading, threads, pick=pick)
    with database(threads, spills=False) as db:
        for part in tables.parts(db):
            table = Dialect(part.name, chosen[:], [], len(chosen))
            layout = Layout(
                Splitter(GAP.encode()), table, Columns(0, 1, 2 if chosen[2:] else -1), Declared()
            )
            columns = [f"c{number}" for number in range(len(chosen))]
            cells = ", ".join(f"coalesce({column}, '')" for column in columns)
            line = f"translate(concat_ws(chr(0), {cells}), chr(10) || chr(13), '  ')"
            query = f"SELECT {line} FROM ({part.query}) AS part({', '.join(columns)})"
            first = 0
            with part.opened() as parameters:
                for rows in db.batches(query, ROWS_AT_ONCE, **parameters):
                    text = encode_word("".join(f"{row}\n" for (row,) in rows))
                    yield Lines(text, layout, partial(_place_in_table, part, first))
                    first += len(rows)


def _pairs(rows: Any, options: EdgeOptions) -> Iterator[Lines | Numbers]:
    """Reads edges from an array or an iterable of rows.

    Two or three long rows are read as columns (sources, targets and perhaps weights), as in the
    `edge_index` of PyTorch Geometric.
    """
    is_array, is_plain = (
        hasattr(rows, "shape"),
        not (options.settings.adjacency or options.has_explicit_ends),
    )
    array = np.asarray(rows) if is_array else None
    first = list(islice(rows := iter(rows if array is None else array), 4))
    widths = {len(row) if isinstance(row, list | tuple | np.ndarray) else 0 for row in first}
    is_wide = is_plain and len(widths) == 1 and max(widths) > (3 if is_array else WIDEST_EDGE)
    is_triangle = is_plain and is_array and widths == {3} and not options.settings.weight
    rows = chain(first, rows)
    if (is_wide and len(first) in (2, 3)) or (is_triangle and len(first) == 2):
        rows, array = zip(*first, strict=True), None if array is None else array.T
    elif is_wide and max(widths) > WIDEST_EDGE:
        raise W2VError(
            f"an edge has {max(widths):,} fields; if this is a dense matrix, convert it to a SciPy "
            "sparse matrix, or else choose the source and target fields with `ends`"
        )
    if array is not None and array.dtype.kind in "iuf" and array.ndim == 2 and array.shape[1] > 1:
        layout = _layout_of(array[:SAMPLE_LINES].astype(str).tolist(), options, Declared())
        if columns := layout.columns:
            ends = array[:, columns[:2]]
            if (ends == np.trunc(ends)).all() and (abs(ends) < LARGEST_ID).all():
                weights = array[:, columns.weight] if columns.weight >= 0 else None
                return _numbers(ends, weights, layout)
    return _in_memory(rows, options, Declared())


def _matrix(matrix: Any, options: EdgeOptions) -> Iterator[Numbers]:
    """Reads a SciPy sparse matrix, whose values are weights. A non-square matrix is bipartite."""
    if options.has_explicit_ends or options.settings.adjacency or matrix.dtype.kind == "c":
        raise SettingsError(
            "a sparse matrix must have real values, and cannot be used with `ends` or `adjacency`"
        )
    entries, (height, width) = matrix.tocoo(), matrix.shape
    declared = Declared(has_values=True, has_two_sides=height != width, nodes=range(height))
    layout = _layout_of([["0", "0", "1"]], options, declared)
    is_edge = entries.data != 0
    is_weighted = options.settings.weight != "none" and (entries.data[is_edge] != 1).any()
    weights = entries.data[is_edge] if is_weighted or options.settings.weight == "3" else None
    return _numbers(np.column_stack([entries.row, entries.col])[is_edge], weights, layout)


def _numbers(ends: Any, weights: Any, layout: Layout) -> Iterator[Numbers]:
    if weights is not None and not (is_fit := (weights >= 0) & (weights < 3e38)).all():
        raise W2VError(f"edge {is_fit.argmin() + 1:,} {BAD_WEIGHT}")
    for rows in row_slices(len(ends), 1, 16 * ROWS_AT_ONCE):
        yield Numbers(
            ends[rows].astype(np.int64), None if weights is None else weights[rows], layout
        )


def _networkx(graph: Any, options: EdgeOptions) -> Iterator[Lines]:
    """Reads a NetworkX graph with its weights and all its nodes, or a view of its edges."""
    # An object without `edges` is a view such as `G.edges`. For a multigraph, `G.edges` yields
    # (source, target, key) and `G.edges()` yields pairs, so the view is called as a function.
    if not hasattr(graph, "edges"):
        return _in_memory(graph() if callable(graph) else graph, options, Declared())
    declared = Declared(has_values=True, is_symmetric=not graph.is_directed())
    lone = ((node, node, 0) for node, degree in graph.degree if not degree)
    rows = chain(graph.edges(data="weight", default=1), lone)
    is_weighted = any(weight is not None for *_, weight in graph.edges(data="weight"))
    return _in_memory(rows if is_weighted else (row[:2] for row in rows), options, declared)


def _in_memory(rows: Iterable[Any], options: EdgeOptions, declared: Declared) -> Iterator[Lines]:
    numbered, layout = enumerate(rows, 1), None
    while batch := list(islice(numbered, ROWS_AT_ONCE)):
        lines = [_as_line(number, row) for number, row in batch]
        sample = (line[:-1].split(GAP) for line in lines[:SAMPLE_LINES])
        layout = layout or _layout_of(list(sample), options, declared)
        yield Lines(encode_word("".join(lines)), layout, partial(_numbered, "edge", batch[0][0]))


def _layout_of(sample: list[list[str]], options: EdgeOptions, declared: Declared) -> Layout:
    width = max(len(sample[0]) if sample else 0, 2)
    table = Dialect(IN_MEMORY, None, [Row(0, cells) for cells in sample], width)
    is_adjacency = options.settings.adjacency
    columns = None if is_adjacency else choose_columns(table, options, declared.has_values)
    return Layout(Splitter(GAP.encode()), table, columns, declared)


def _as_line(number: int, row: Any) -> str:
    try:
        cells = [cell_text(cell) or "" for cell in as_list(row, number)]
    except (TypeError, UnicodeError, W2VError):
        raise W2VError(
            f"edge {number:,} is {excerpt(str(row))}, not two node names and an optional "
            "weight; for a NetworkX graph, pass the graph itself"
        ) from None
    if any(GAP in cell or "\n" in cell for cell in cells):
        raise W2VError(f"edge {number:,}: a node's name is a list, or contains a line feed")
    return GAP.join(cells) + "\n"


def _numbered(what: str, first: int, number: int) -> str:
    return f"{what} {first + number}"


def _place_in_table(part: Part, first: int, number: int) -> str:
    return f"{part.name}, {part.place(first + number)}"
