"""Reads the edges of a graph, and numbers its nodes."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from w2vcli._native.graph.edge_lines import BadLine
from w2vcli._native.text.words import LONGEST_TOKEN
from w2vcli.basics.arrays import Flags, Floats, Ids, Ints
from w2vcli.config import limits
from w2vcli.config.reading_job import ReadingJob
from w2vcli.corpus.counting import Counts
from w2vcli.corpus.graphs.columns import EdgeOptions, Sides, is_one_kind
from w2vcli.corpus.graphs.layout import Layout, misfit
from w2vcli.corpus.graphs.sources import BAD_WEIGHT, Lines, Numbers, lines_of
from w2vcli.corpus.sources.files import AnySource, Tokens
from w2vcli.corpus.text.scanner import Scanner
from w2vcli.corpus.text.tokenizers import in_case, in_form
from w2vcli.errors import W2VError
from w2vcli.files.inputs import BOM, excerpt
from w2vcli.files.tables.body import SKIP_FIX
from w2vcli.files.tables.dialect import Dialect
from w2vcli.model.whole_floats import other_spelling

# The message for each fault that the splitter reports in a `BadLine`.
FAULTS = {
    "no name": "does not name two nodes",
    "long name": f"has a node name of more than {LONGEST_TOKEN:,} bytes",
    "no weight": "has no weight",
    "bad weight": BAD_WEIGHT,
    "quote": f"has a quote that is not closed; {SKIP_FIX}",
    "marked": "may be a comment or an edge; put a space after its first character to make it a "
    "comment, or give `ends='1,2'` to read it as an edge",
}
# A first row whose two names occur nowhere else may be a header (see `_refuse_doubtful_headers`).
# That check needs a graph with at least this many edges.
FEWEST_TELLING_EDGES = 3
# A BOM at the start of a node's name is not part of the name.
LEADING_BOM = re.compile(rb"(?<![^\0])(?:%s)+(?=[^\0])" % BOM.encode())
NODE_BYTES = 200  # An estimate of the memory that one node needs.
NO_WEIGHTS = np.empty(0, np.float32)


class Edges(NamedTuple):
    """A batch of edges, as node ids."""

    sources: Ids
    targets: Ids
    weights: Floats  # This is empty if the edges have no weights.

    def where(self, kept: Flags) -> "Edges":
        """Returns the edges for which `kept` is true."""
        weights = self.weights[kept] if len(self.weights) else self.weights
        return Edges(self.sources[kept], self.targets[kept], weights)

    def reversed(self) -> "Edges":
        """Returns the edges with sources and targets swapped. The arrays are not copied."""
        return Edges(self.targets, self.sources, self.weights)


@dataclass
class EdgeList:
    """All edges as they were listed, including self-loops and duplicates."""

    nodes: list[str]  # The name of each node, by id.
    batches: list[Edges]
    sides: Sides | None  # In a bipartite graph, every source is on the first side.

    def uses(self) -> Ints:
        """Returns how often each node occurs as a source or a target."""
        uses = np.zeros(len(self.nodes), np.int64)
        for batch in self.batches:
            for ends in batch[:2]:
                np.add.at(uses, ends, 1)
        return uses

    def renumber(self, sources: Ids, targets: Ids) -> None:
        """Changes node ids in place: source i becomes `sources[i]`, and target i `targets[i]`."""
        for batch in self.batches:
            batch.sources[:], batch.targets[:] = sources[batch.sources], targets[batch.targets]


def read_edges(
    sources: Sequence[AnySource],
    options: EdgeOptions,
    reading: ReadingJob,
    threads: int,
    on_progress: Callable[[int], None] = lambda names: None,
) -> EdgeList:
    """Reads the edges of all sources into one list.

    Args:
        sources: The files, tables and Python objects that hold edges.
        options: Which columns to read, and whether the graph is directed or bipartite.
        reading: How text is decoded and split, and how node names are normalised.
        threads: The number of threads for reading tables.
        on_progress: Called after each batch with the number of node names read so far, which is two
            per edge.

    Raises:
        W2VError: A source is malformed, or its columns, header or sides are ambiguous.
    """
    reader, names = _Reader(options, replace(reading, by_record=True)), 0
    for lines in lines_of(sources, options, reading, threads):
        on_progress(names := names + reader.add(lines))
    return reader.finish()


class _Reader:
    """Collects the edges of all lists. `finish` makes the decisions that need the whole graph."""

    def __init__(self, options: EdgeOptions, reading: ReadingJob) -> None:
        self._options, self._reading = options, reading
        self._scanner = Scanner(reading)  # Numbers the nodes in order of first appearance.
        self._batches: list[Edges] = []
        self._layout: Layout | None = None
        self._has_two_sides = False
        self._columns: Sides | None = None  # The source and target names in the first header.
        self._is_swapped = False  # The current list has the two sides in the opposite order.
        self._listed = 0  # The number of edges read so far from the current list.
        # The source, target and table of each first row that may be a header instead of an edge.
        self._doubts: list[tuple[int, int, Dialect]] = []

    def add(self, batch: Lines | Numbers) -> int:
        """Reads a batch of edges, and returns the number of node names in it, two per edge."""
        layout = batch.layout
        if layout is not self._layout:
            self._start(layout)
        edges = self._of_numbers(batch) if isinstance(batch, Numbers) else self._of_lines(batch)
        if layout.table.is_doubtful and not self._listed and len(edges.sources):
            self._doubts.append((int(edges.sources[0]), int(edges.targets[0]), layout.table))
        self._listed += len(edges.sources)
        self._batches.append(edges.reversed() if self._is_swapped else edges)
        if layout.declared.is_symmetric and (self._options.settings.directed or self._is_bipartite):
            self._batches.append(edges.where(edges.sources != edges.targets).reversed())
        return 2 * len(edges.sources)

    def _of_lines(self, lines: Lines) -> Edges:
        layout = lines.layout
        try:
            if columns := layout.columns:
                how = layout.table.width, *columns, layout.has_decimal_commas
                names, weights = layout.splitter.edges(lines.text, *how)
            else:
                names, lengths = layout.splitter.lists(lines.text)
        except BadLine as error:
            raise _bad_line(lines, *error.args) from None
        has_bom = not names.isascii() and BOM.encode() in names
        ids = self._scanner.scan(Tokens(LEADING_BOM.sub(b"", names) if has_bom else names))
        if self._scanner.table.overlong:  # Lower case and Unicode forms can make a name longer.
            raise W2VError(f"{layout.table.name} {FAULTS['long name']}")
        if columns:
            return Edges(ids[0::2].copy(), ids[1::2].copy(), weights)
        firsts = lengths.cumsum() - lengths
        return Edges(np.repeat(ids[firsts], lengths - 1), np.delete(ids, firsts), NO_WEIGHTS)

    def _of_numbers(self, batch: Numbers) -> Edges:
        """Converts numeric edges. Each distinct number is turned into a name only once.

        New nodes get their ids in order of first appearance, as they do in a text file.
        """
        nodes, firsts, places = np.unique(batch.ends.ravel(), True, True)
        ids, order = np.empty(len(nodes), np.uint32), firsts.argsort()
        ids[order] = self._ids_of(nodes[order].tolist())
        weights = NO_WEIGHTS if batch.weights is None else batch.weights.astype(np.float32)
        return Edges(ids[places[0::2]], ids[places[1::2]], weights)

    def _ids_of(self, numbers: Iterable[int]) -> Ids:
        return self._scanner.scan(Tokens("".join(f"{number}\0" for number in numbers).encode()))

    def _start(self, layout: Layout) -> None:
        self._end_list()
        self._layout, self._is_swapped, self._listed = layout, False, 0
        self._has_two_sides |= layout.declared.has_two_sides
        if (header := layout.table.header) and layout.columns:
            first, second = (self._as_name(header[at]) for at in layout.columns[:2])
            self._columns = self._columns or (first, second)
            sides = self._options.sides or self._columns
            self._is_swapped = self._is_bipartite and sides == (second, first) and first != second

    def _end_list(self) -> None:
        """Checks the finished list against its declared size, and adds its declared nodes."""
        if not self._layout:
            return
        declared, name = self._layout.declared, self._layout.table.name
        if declared.edges not in (None, self._listed):
            raise W2VError(
                f"{name} declares {declared.edges:,} entries, but has {self._listed:,}; it is cut "
                "short or damaged"
            )
        if not self._is_bipartite:
            fix = "each row of a matrix becomes a node, so drop the empty rows and columns"
            limits.require_memory(NODE_BYTES * len(declared.nodes), name, fix)
            self._ids_of(declared.nodes)

    def _as_name(self, text: str) -> str:
        return in_case(in_form(text.strip(), self._reading), self._reading)

    @property
    def _is_bipartite(self) -> bool:
        given = self._options.settings.bipartite
        return self._has_two_sides if given is None else given

    def finish(self) -> EdgeList:
        """Returns all edges, after merging ids such as 7 and 7.0 and separating bipartite sides.

        If only some lists have weights, the edges of the other lists get the weight 1.

        Raises:
            W2VError: The last edge list does not have the number of edges that its header declares
                (`add` has checked the earlier lists), a first row may be a header, or the graph
                looks bipartite and `bipartite` is not set.
        """
        self._end_list()
        counts, known = Counts(self._scanner.table), self._reading.known_words
        if self._options.sides:
            known = _WithoutSides(known, self._options.sides)
        self._refuse_doubtful_headers(counts, known)
        nodes, ids = counts.with_one_spelling(known)
        listed = EdgeList(nodes.words_at(np.arange(len(nodes.table))), self._batches, None)
        if len(nodes.table) < len(ids):
            listed.renumber(ids, ids)
        if any(len(batch.weights) for batch in self._batches):
            for number, batch in enumerate(self._batches):
                if not len(batch.weights):
                    ones = np.ones(len(batch.sources), np.float32)
                    self._batches[number] = batch._replace(weights=ones)
        if self._is_bipartite:
            has_names = self._columns and all(self._columns) and len(set(self._columns)) == 2
            own = self._columns if has_names and self._columns else ("1", "2")
            _split_sides(listed, self._options.sides or own)
        elif self._columns and self._options.settings.bipartite is None:
            _refuse_merged_sides(listed, self._columns)
        return listed

    def _refuse_doubtful_headers(self, counts: Counts, known: Container[str]) -> None:
        """Raises W2VError if a list's first row may be a header, and nothing shows it is an edge.

        The row counts as an edge if one of its names occurs elsewhere in the graph, or is among the
        model's `known` nodes.
        """
        uses, firsts = counts.table.counts(), Counter(doubt[:2] for doubt in self._doubts)
        for *ends, table in self._doubts:
            is_apart = (uses[ends] <= firsts[ends[0], ends[1]]).all()
            is_known = any(name in known for name in counts.words_at(np.array(ends)))
            # If `ends` had matched names in the first row, that row would already be the header, so
            # here `ends` holds column numbers. A list with only two columns does not need them, so
            # `ends='1,2'` is taken to mean that the first row is an edge.
            is_said = self._options.has_explicit_ends and table.width == 2
            if is_apart and not (is_known or is_said) and uses.sum() >= 2 * FEWEST_TELLING_EDGES:
                raise W2VError(f"{table.doubt()}. You can also name that row's columns with `ends`")


@dataclass
class _WithoutSides:
    """Looks up a bipartite model's nodes without their side prefix: "7" finds "user:7"."""

    nodes: Container[str]
    sides: Sides

    def __contains__(self, name: object) -> bool:
        return any(f"{side}:{name}" in self.nodes for side in self.sides)


def _ends(listed: EdgeList) -> tuple[Flags, Flags]:
    """Returns two flags for each node: whether it is ever a source, and whether ever a target."""
    is_source, is_target = np.zeros((2, len(listed.nodes)), bool)
    for batch in listed.batches:
        is_source[batch.sources] = is_target[batch.targets] = True
    return is_source, is_target


def _split_sides(listed: EdgeList, sides: Sides) -> None:
    """Prefixes each node with its side, so that source 7 and target 7 become user:7 and item:7."""
    is_source, is_target = _ends(listed)
    is_source |= ~is_target  # An adjacency list may have a node with no neighbours.
    sources, targets = is_source.cumsum() - 1, is_source.sum() + is_target.cumsum() - 1
    listed.renumber(sources.astype(np.uint32), targets.astype(np.uint32))
    on_sides = zip(sides, (is_source, is_target), strict=True)
    listed.nodes = [
        f"{side}:{node}" for side, on in on_sides for node in compress(listed.nodes, on)
    ]
    listed.sides = sides


def _refuse_merged_sides(listed: EdgeList, columns: Sides) -> None:
    """Raises W2VError if columns such as user and item share ids that are mostly whole numbers.

    Such columns probably number two kinds of node independently, so the graph is bipartite.
    """
    if is_one_kind(*columns):
        return
    shared = list(compress(listed.nodes, np.logical_and(*_ends(listed))))
    numbers = list(filter(other_spelling, shared))
    if 2 * len(numbers) > len(shared):
        first, second = columns
        raise W2VError(
            f"{first} {numbers[0]} and {second} {numbers[0]} would be one node; use `bipartite` to "
            "keep the two columns apart, or `bipartite=False` if they name the same nodes"
        )


def _bad_line(lines: Lines, offset: int, fault: str) -> W2VError:
    line = lines.text[offset:].partition(b"\n")[0].decode(errors="replace")
    line = re.sub("[\0\x1f]", ",", line)
    cause = FAULTS.get(fault) or misfit(lines.layout.table.width)
    return W2VError(f"{lines.place(lines.text.count(10, 0, offset))}: {excerpt(line)} {cause}")
