"""Reads the edges of a graph, and numbers its nodes."""

import re
from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from w2vcli._native.graph.edge_lines import BadLine
from w2vcli._native.text.words import LONGEST_TOKEN
from w2vcli.basics.arrays import Flags, Floats, Ids, Ints
from w2vcli.config.reading import Reading
from w2vcli.corpus.counting import Counts
from w2vcli.corpus.graphs.columns import EdgeOptions, Sides, is_one_kind
from w2vcli.corpus.graphs.layout import Layout, misfit
from w2vcli.corpus.graphs.sources import Lines, lines_of
from w2vcli.corpus.sources.files import AnySource, Tokens
from w2vcli.corpus.text.scanner import Scanner
from w2vcli.corpus.text.tokenizers import in_case, in_form
from w2vcli.errors import W2VError
from w2vcli.files.inputs import excerpt

FAULTS = {
    "no name": "does not name two nodes",
    "long name": f"has a name of more than {LONGEST_TOKEN:,} bytes",
    "no weight": "has no weight",
    "bad weight": "has a weight that is not a number from 0 to 3e38",
    "quote": "has a quote that is not closed",
    "marked": "may be a comment or an edge; put a space after its first character, or give "
    "`ends='1,2'` to read it as an edge",
}
WHOLE_NUMBER = re.compile(r"-?\d+(\.0)?")
PLAIN_NAME = re.compile(r"[^\W\d][^\d]{2,}")
FEWEST_TELLING_EDGES = 10
NO_WEIGHTS = np.empty(0, np.float32)


class Edges(NamedTuple):
    """A batch of edges, as node ids."""

    sources: Ids
    targets: Ids
    weights: Floats  # This is empty if the graph has none.

    def where(self, kept: Flags) -> "Edges":
        weights = self.weights[kept] if len(self.weights) else self.weights
        return Edges(self.sources[kept], self.targets[kept], weights)

    def reversed(self) -> "Edges":
        return Edges(self.targets, self.sources, self.weights)


@dataclass
class EdgeList:
    """All edges as they were listed."""

    nodes: list[str]
    batches: list[Edges]
    sides: Sides | None  # In a bipartite graph, every source is on the first side.

    def uses(self) -> Ints:
        """Returns how often each node is listed."""
        uses = np.zeros(len(self.nodes), np.int64)
        for batch in self.batches:
            for ends in batch[:2]:
                np.add.at(uses, ends, 1)
        return uses

    def renumber(self, sources: Ids, targets: Ids) -> None:
        for batch in self.batches:
            batch.sources[:], batch.targets[:] = sources[batch.sources], targets[batch.targets]


def read_edges(
    sources: Sequence[AnySource],
    options: EdgeOptions,
    reading: Reading,
    threads: int,
    on_progress: Callable[[int], None] = lambda names: None,
) -> EdgeList:
    reader, names = _Reader(options, replace(reading, by_record=True)), 0
    for lines in lines_of(sources, options, reading, threads):
        on_progress(names := names + reader.add(lines))
    return reader.finish()


class _Reader:
    """Collects the edges of all lists. What only the whole graph shows is decided at the end."""

    def __init__(self, options: EdgeOptions, reading: Reading) -> None:
        self._options, self._reading = options, reading
        self._scanner = Scanner(reading)  # It numbers the nodes in order of first appearance.
        self._batches: list[Edges] = []
        self._layout: Layout | None = None
        self._has_two_sides = False
        self._columns: Sides | None = None  # The first header has these names for the ends.
        self._is_swapped = False  # This list has the sides the other way round.
        self._first_edges: Counter[tuple[int, int, str]] = Counter()  # These may be headers.

    def add(self, lines: Lines) -> int:
        """Reads some lines, and returns how many names they have."""
        layout, is_start = lines.layout, lines.layout is not self._layout
        if is_start:
            self._start(layout)
        try:
            if columns := layout.columns:
                how = layout.sample.width, *columns, layout.has_decimal_commas
                names, weights = layout.splitter.edges(lines.text, *how)
            else:
                names, lengths = layout.splitter.lists(lines.text)
        except BadLine as error:
            raise _bad_line(lines, *error.args) from None
        ids = self._scanner.scan(Tokens(names))
        if self._scanner.table.overlong:  # Lower case and Unicode forms can make a name longer.
            raise W2VError(f"{layout.sample.name} {FAULTS['long name']}")
        if columns:
            edges = Edges(ids[0::2].copy(), ids[1::2].copy(), weights)
        else:
            firsts = lengths.cumsum() - lengths
            edges = Edges(np.repeat(ids[firsts], lengths - 1), np.delete(ids, firsts), NO_WEIGHTS)
        self._batches.append(edges.reversed() if self._is_swapped else edges)
        if (
            is_start
            and columns
            and len(ids)
            and not (layout.sample.header or self._options.insists)
        ):
            self._first_edges[int(ids[0]), int(ids[1]), layout.sample.name] += layout.is_text
        return len(ids)

    def _start(self, layout: Layout) -> None:
        self._layout, self._is_swapped = layout, False
        self._has_two_sides |= layout.has_two_sides
        if (header := layout.sample.header) and layout.columns:
            first, second = (self._as_name(header[at]) for at in layout.columns[:2])
            self._columns = self._columns or (first, second)
            sides = self._options.sides or self._columns
            self._is_swapped = self._is_bipartite and sides == (second, first) and first != second

    def _as_name(self, text: str) -> str:
        return in_case(in_form(text.strip(), self._reading), self._reading)

    @property
    def _is_bipartite(self) -> bool:
        given = self._options.settings.bipartite
        return self._has_two_sides if given is None else given

    def finish(self) -> EdgeList:
        counts, known = Counts(self._scanner.table), self._reading.known_words
        self._refuse_doubtful_header(counts)
        if self._options.sides:
            known = _WithoutSides(known, self._options.sides)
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

    def _refuse_doubtful_header(self, counts: Counts) -> None:
        """Refuses a first edge of two words that has nothing to do with the rest of the graph."""
        uses = counts.table.counts()
        firsts = Counter(edge[:2] for edge in self._first_edges.elements())
        for *ends, name in +self._first_edges:
            words = counts.words_at(np.array(ends))
            is_apart = (uses[ends] == firsts[ends[0], ends[1]]).all()
            if is_apart and all(map(PLAIN_NAME.fullmatch, words)):
                lone = (np.maximum(uses[b.sources], uses[b.targets]) == 1 for b in self._batches)
                if sum(map(np.count_nonzero, lone)) * 2 * FEWEST_TELLING_EDGES > uses.sum():
                    return
                if uses.sum() >= 2 * FEWEST_TELLING_EDGES:
                    raise W2VError(
                        f"{name} starts with {words[0]!r} and {words[1]!r}, which occur nowhere "
                        f"else; if that is a header, give `ends={','.join(words)!r}`, and if it is "
                        "an edge, `ends='1,2'`"
                    )


@dataclass
class _WithoutSides:
    """A bipartite model's nodes, as a list names them."""

    nodes: Container[str]
    sides: Sides

    def __contains__(self, name: object) -> bool:
        return any(f"{side}:{name}" in self.nodes for side in self.sides)


def _ends(listed: EdgeList) -> tuple[Flags, Flags]:
    """Marks the nodes that are a source, and those that are a target."""
    is_source, is_target = np.zeros((2, len(listed.nodes)), bool)
    for batch in listed.batches:
        is_source[batch.sources] = is_target[batch.targets] = True
    return is_source, is_target


def _split_sides(listed: EdgeList, sides: Sides) -> None:
    """Makes a source and a target of the same name two nodes, such as user:7 and item:7."""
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
    if is_one_kind(*columns):
        return
    shared = list(compress(listed.nodes, np.logical_and(*_ends(listed))))
    numbers = list(filter(WHOLE_NUMBER.fullmatch, shared))
    if 2 * len(numbers) > len(shared):
        first, second = columns
        raise W2VError(
            f"{first} {numbers[0]} and {second} {numbers[0]} would be one node; use `bipartite` to "
            "keep the two columns apart, or `bipartite=False` if they name the same nodes"
        )


def _bad_line(lines: Lines, offset: int, fault: str) -> W2VError:
    line = lines.text[offset:].partition(b"\n")[0].replace(b"\0", b",").decode(errors="replace")
    cause = FAULTS.get(fault) or misfit(lines.layout.sample.width)
    return W2VError(f"{lines.place(lines.text.count(10, 0, offset))}: {excerpt(line)} {cause}")
