"""Decides whether an edge list in continued training is the whole graph or only an addition.

A *whole* list replaces the earlier graph, and all its nodes are trained. An *addition* has only the
edges of new nodes. Walks on an addition would teach the earlier nodes that they have no other
neighbours. So the earlier nodes keep their vectors, and noise nodes are drawn by their frequency in
the whole graph.
"""

from dataclasses import replace

import numpy as np

from w2vcli.corpus.graphs.walks import WalkedCorpus
from w2vcli.errors import W2VError
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.listener import Listener
from w2vcli.training.request import Request
from w2vcli.training.start import Start
from w2vcli.training.words import Words

WHOLE_SHARE = 0.5  # A whole list has at least this share of the earlier nodes and edges.
# If the earlier number of edges is unknown, a whole list must name NAMED_SHARE of the earlier
# nodes. That share is high, because even a tenth of a dense graph's edges can name most nodes.
NAMED_SHARE = 0.95
USUAL_DEGREE = 10  # This mean degree is assumed if the earlier number of edges is unknown.


def after_earlier_graph(
    request: Request, words: Words, walks: WalkedCorpus, listener: Listener
) -> Words:
    """Returns `words` with the counts and flags that suit a whole list or an addition.

    `words` is returned unchanged if the user asks to fine-tune on a part of the graph, or if a list
    that is not whole adds no node.

    Raises:
        W2VError: The list is not whole, but has edges between earlier nodes, and the user has asked
            neither to freeze those nodes nor to fine-tune them.
        SettingsError: The list is an addition, and a setting would change the earlier vectors.
    """
    start, graph = request.start, walks.graph
    is_earlier, lists = walks.rows < len(start.words), graph.neighbors
    is_inner = np.repeat(is_earlier, lists.lengths) & is_earlier[lists.members]
    inner_edges = int(is_inner.sum()) // (1 if graph.is_directed else 2)
    if _is_whole(start, int(is_earlier.sum()), inner_edges):
        return _as_whole(start, words)
    if inner_edges and not start.freeze:
        if request.adapts:
            return words
        raise W2VError(
            f"the edge list has {inner_edges:,} edge(s) between earlier nodes, but covers too "
            "little of the earlier graph to train those nodes; give all edges, old and new, or use "
            "`freeze` to train only the new nodes, or give `alpha` to fine-tune on this list alone"
        )
    if not words.added:
        return words
    start.check_kept(request.settings, "a list of new edges")
    listener.tell("these are new edges, so the earlier nodes keep their vectors")
    return _as_addition(start, words, walks)


def _is_whole(start: Start, nodes: int, edges: int) -> bool:
    """Returns whether an edge list has enough of the earlier graph to replace that graph.

    Args:
        start: The earlier model or vectors.
        nodes: The number of earlier nodes in the list.
        edges: The number of the list's edges that join two earlier nodes.
    """
    earlier = np.count_nonzero(start.word_counts())
    if start.edges:
        return bool(nodes >= WHOLE_SHARE * earlier and edges >= WHOLE_SHARE * start.edges)
    return bool(nodes >= NAMED_SHARE * earlier and edges >= WHOLE_SHARE * earlier / 2)


def _as_whole(start: Start, words: Words) -> Words:
    """Replaces the earlier counts, because new walks on the same graph are not new data."""
    # A node that has left the graph is not walked again, and keeps its count and its vectors.
    repeated = np.where(words.sampled.counts[: len(start.words)] > 0, start.word_counts(), 0)
    stored = start.stored_counts(words.sampled, repeated)
    return replace(words, stored=stored, repeated=repeated, is_whole_graph=True)


def _as_addition(start: Start, words: Words, walks: WalkedCorpus) -> Words:
    """Estimates each new node's count: how often walks on the whole graph would visit the node."""
    earlier = len(start.words)
    counts = np.zeros(len(words.stored), np.int64)
    counts[:earlier] = start.word_counts()
    visits_per_edge = counts.sum() / (2 * start.edges if start.edges else USUAL_DEGREE * earlier)
    is_new = (walks.rows >= earlier) & (walks.rows < len(counts))
    counts[walks.rows[is_new]] = np.ceil(walks.graph.degrees()[is_new] * visits_per_edge)
    whole = Vocabulary(words.stored.words, counts, words.stored.lines)
    return replace(words, stored=whole, repeated=np.zeros(earlier, np.int64), is_addition=True)
