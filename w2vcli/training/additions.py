"""Recognises a list that has only the new edges of an earlier graph.

Walks on such a list would teach the earlier nodes that they have no other neighbours. So those keep
their vectors, and the noise follows the graph as a whole.
"""

from dataclasses import replace

import numpy as np

from w2vcli.corpus.graphs.walks import WalkedCorpus
from w2vcli.errors import W2VError
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.listener import Listener
from w2vcli.training.request import Request
from w2vcli.training.words import Words

WHOLE_SHARE = 0.5  # A whole list has at least this share of the earlier nodes and edges.
USUAL_DEGREE = 10  # This stands in where the earlier number of edges is unknown.


def as_addition(request: Request, words: Words, walks: WalkedCorpus, listener: Listener) -> Words:
    """Returns the words with `is_addition` set, if the list lacks most of the earlier graph."""
    start, graph, earlier = request.start, walks.graph, len(request.start.words)
    is_earlier = walks.rows < earlier
    lists = graph.neighbors
    is_inner = np.repeat(is_earlier, lists.lengths) & is_earlier[lists.members]
    inner_edges = np.count_nonzero(is_inner) // (1 if graph.is_directed else 2)
    is_whole = is_earlier.sum() >= WHOLE_SHARE * np.count_nonzero(start.word_counts())
    if is_whole and inner_edges >= WHOLE_SHARE * (start.edges or earlier / 2):
        return words
    if not words.added:
        if start.is_graph and not (request.adapts or start.freeze):
            raise W2VError(
                "the list has no new node, and too few of the earlier graph's edges to train its "
                "nodes on; give all edges, old and new, or give `alpha` to insist"
            )
        return words
    start.check_kept(request.settings, "a list of new edges")
    unused = f"; {inner_edges:,} edge(s) between them count only in a whole list"
    listener.tell(
        f"these are new edges, so the earlier nodes keep their vectors{unused * bool(inner_edges)}"
    )
    counts = np.zeros(len(words.stored), np.int64)
    counts[:earlier] = start.word_counts()
    visits_per_edge = counts.sum() / (2 * start.edges if start.edges else USUAL_DEGREE * earlier)
    is_new = ~is_earlier & (walks.rows < len(counts))
    counts[walks.rows[is_new]] = np.ceil(graph.degrees()[is_new] * visits_per_edge)
    whole = Vocabulary(words.stored.words, counts, words.stored.lines)
    return replace(words, stored=whole, is_addition=True)
