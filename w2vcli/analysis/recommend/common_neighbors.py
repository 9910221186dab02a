"""The common-neighbours baseline for link prediction."""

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

# This is added to each path count, after dividing by the best count and before taking the log, so
# that a node that no path reaches is not ruled out.
FLOOR = 0.2


class CommonNeighbors(Recommender):
    """Scores a node by the paths of two steps that lead to it, or of three in a bipartite graph.

    As in the Adamic-Adar index, each node on the way weights the path by 1 / log(degree), so a path
    through a hub counts less.
    """

    def __init__(self, graph: Graph, popularity: Popularity, ranker: Ranker) -> None:
        self.width, self._popularity, self._ranker = popularity.width, popularity, ranker
        self._neighbors = graph.neighbors
        self._weights = (1 / np.log(np.maximum(graph.degrees(), 2))).astype(np.float32)

    def scores(self, histories: Prefixes) -> Floats:
        """Returns the scores of all nodes, with a row for each history.

        A score is log(paths / best + FLOOR). `paths` is the weighted number of paths from the
        history's node, and `best` is the highest such number among the nodes that may be
        recommended. Popularity breaks ties.
        """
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
    """Builds a graph whose nodes are the catalog's ids. A bipartite graph is always undirected.

    The edge list `listed` is consumed, and must not be used again.

    Raises:
        W2VError: The graph has no edge between two different nodes.
    """
    listed.renumber(catalog.ids, catalog.ids)
    graph = build_graph(listed.batches, len(catalog), is_directed and not listed.sides)
    if not graph.edges:
        raise W2VError("the graph has no edge between two different nodes")
    return graph


def count_links(graph: Graph, ranker: Ranker) -> Counters:
    """Returns the baselines for link prediction: popularity by in-degree, and common neighbours."""
    incoming = graph.degrees() - graph.is_directed * graph.neighbors.lengths
    paths = CommonNeighbors(graph, popularity := Popularity(incoming), ranker)
    return Counters(
        popularity, paths, "common neighbours", paths, np.zeros(paths.width, np.float32)
    )
