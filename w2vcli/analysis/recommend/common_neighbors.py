"""Scores a node's new links by counting the short paths of a graph."""

import numpy as np

from w2vcli._native.graph.adjacency import spread
from w2vcli.analysis.recommend.catalog import Catalog
from w2vcli.analysis.recommend.counting import Counters, Popularity
from w2vcli.analysis.recommend.ranker import Ranker
from w2vcli.analysis.recommend.recommender import Recommender
from w2vcli.basics.arrays import Floats
from w2vcli.basics.csr import Prefixes
from w2vcli.corpus.graphs.edges import EdgeList
from w2vcli.corpus.graphs.graph import Graph, build_graph
from w2vcli.errors import W2VError

FLOOR = 0.2  # A node that no path reaches gets this share of the best count, and not a veto.


class CommonNeighbors(Recommender):
    """Counts paths of two steps, or of three in a bipartite graph. A hub on a path counts less."""

    def __init__(self, graph: Graph, popularity: Popularity, ranker: Ranker) -> None:
        self.width, self._popularity, self._ranker = popularity.width, popularity, ranker
        self._neighbors = graph.neighbors
        self._weights = (1 / np.log(np.maximum(graph.degrees(), 2))).astype(np.float32)

    def scores(self, histories: Prefixes) -> Floats:
        paths = np.zeros((len(histories), self.width), np.float32)
        linked = self._neighbors.take(histories.last.astype(np.int64))
        paths[linked.owners(), linked.members] = 1
        for _ in range(1 if self._ranker.on_second_side is None else 2):
            before, paths = paths, np.zeros_like(paths)
            spread(*self._neighbors.arrays, self._weights, before, paths)
        paths *= self._ranker.possible(histories)
        best = paths.max(axis=1, keepdims=True)
        paths /= np.where(best > 0, best, 1)
        paths += FLOOR
        scores = self._popularity.tie_breaks(histories)
        scores += np.log(paths, out=paths)
        return scores


def graph_of(listed: EdgeList, catalog: Catalog, is_directed: bool) -> Graph:
    """Returns the graph with the catalog's ids as nodes. The list is used up."""
    listed.renumber(catalog.ids, catalog.ids)
    graph = build_graph(listed.batches, len(catalog), is_directed and not listed.sides)
    if not graph.edges:
        raise W2VError("the graph has no edge between two different nodes")
    return graph


def count_links(graph: Graph, ranker: Ranker) -> Counters:
    incoming = graph.degrees() - graph.is_directed * graph.neighbors.lengths
    paths = CommonNeighbors(graph, popularity := Popularity(incoming), ranker)
    return Counters(
        popularity, paths, "common neighbours", paths, np.zeros(paths.width, np.float32)
    )
