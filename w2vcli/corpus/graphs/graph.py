"""Stores a graph as sorted adjacency lists, in memory that is linear in the graph's size."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from w2vcli._native.graph.adjacency import add_neighbor_rows, append_to_lists, merge_repeats
from w2vcli.basics.arrays import Floats, Ids, Ints
from w2vcli.basics.csr import CSR
from w2vcli.corpus.graphs.edges import Edges

EDGES_AT_ONCE = 1 << 20


@dataclass
class Graph:
    """Each node's neighbours and the weights of its edges, in the form that random walks need."""

    neighbors: CSR
    # The cumulative edge weights within each node's list, scaled to end at 2^32 - 1. This is empty
    # if the graph is unweighted.
    bounds: Ids
    edges: int  # The number of edges. An undirected edge counts once.
    unused: int  # The number of listed edges that were self-loops, duplicates, or of weight 0.
    is_directed: bool

    def degrees(self) -> Ints:
        """Returns each node's degree. In a directed graph, that is in-degree plus out-degree."""
        degrees = self.neighbors.lengths
        if self.is_directed:
            np.add.at(degrees, self.neighbors.members, 1)
        return degrees

    def neighbor_means(
        self, source: Floats, source_rows: Ids, mean_rows: Ids, count: int
    ) -> Floats:
        """Averages the vectors of each node's neighbours, weighted by the edge weights.

        In a directed graph, the neighbours along both incoming and outgoing edges count.

        Args:
            source: The matrix of vectors to average.
            source_rows: Each node's row in `source`, or UNKNOWN to ignore it as a neighbour.
            mean_rows: Each node's row in the result, or UNKNOWN if its mean is not wanted.
            count: The number of rows in the result.

        Returns:
            The means. The row of a node that has no usable neighbour is zero.
        """
        sums, totals = np.zeros((count, source.shape[1]), np.float32), np.zeros(count, np.float32)
        lists = *self.neighbors.arrays, self.bounds, self.is_directed
        add_neighbor_rows(*lists, source_rows, source, mean_rows, sums, totals)
        sums /= np.where(totals > 0, totals, 1)[:, None]
        return sums

    def digest(self) -> int:
        """Returns a CRC-32 checksum of the adjacency lists and the weights."""
        digest = 0
        for array in (self.neighbors.starts, self.neighbors.members, self.bounds):
            digest = zlib.crc32(array.data, digest)
        return digest


def build_graph(batches: list[Edges], nodes: int, is_directed: bool) -> Graph:
    """Builds a graph from batches of edges, whose node ids are below `nodes`.

    Self-loops and edges of weight 0 are dropped. Duplicate edges are merged, and their weights are
    summed. The list `batches` is emptied, to save memory.
    """
    rows = sum(len(batch.sources) for batch in batches)
    is_weighted = any(len(batch.weights) for batch in batches)
    for number, batch in enumerate(batches):
        is_kept = batch.sources != batch.targets
        if is_weighted:
            is_kept &= batch.weights > 0
        batches[number] = batch.where(is_kept)
    if not is_directed:
        batches += [batch.reversed() for batch in batches]

    # Grouping by target, and then by source, sorts each list in linear time.
    out_degrees, in_degrees = np.zeros((2, nodes), np.int64)
    for batch in batches:
        np.add.at(out_degrees, batch.sources, 1)
        np.add.at(in_degrees, batch.targets, 1)
    incoming = _grouped(map(Edges.reversed, batches), in_degrees, is_weighted)
    batches.clear()
    lists, weights = _grouped(map(Edges.reversed, _listed(*incoming)), out_degrees, is_weighted)

    bounds = weights.view(np.uint32)
    merge_repeats(lists.starts, lists.members, weights, bounds)
    kept = int(lists.starts[-1])
    edges = kept if is_directed else kept // 2
    neighbors = CSR(lists.starts, lists.members[:kept])
    return Graph(neighbors, bounds[:kept], edges, rows - edges, is_directed)


def _grouped(batches: Iterable[Edges], degrees: Ints, is_weighted: bool) -> tuple[CSR, Floats]:
    """Returns each source's targets and their weights, in the order of the batches."""
    starts = np.append(0, degrees.cumsum())
    members = np.empty(starts[-1], np.uint32)
    weights = np.empty(starts[-1] if is_weighted else 0, np.float32)
    ends = starts[:-1].copy()
    for batch in batches:
        append_to_lists(*batch, ends, members, weights)
    return CSR(starts, members), weights


def _listed(lists: CSR, weights: Floats) -> Iterator[Edges]:
    """Turns adjacency lists back into batches of edges."""
    for nodes in lists.parts(EDGES_AT_ONCE):
        sources = np.repeat(
            np.arange(nodes.start, nodes.stop, dtype=np.uint32), lists[nodes].lengths
        )
        some = slice(lists.starts[nodes.start], lists.starts[nodes.stop])
        yield Edges(sources, lists.members[some], weights[some])
