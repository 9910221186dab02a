"""What a graph's model gets from its edges, besides the walks: places for new nodes, and smoothing.

docs/methods.md says why.
"""

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Flags, Floats, Ints
from w2vcli.corpus.graphs.walks import WalkedCorpus
from w2vcli.model.model import Model
from w2vcli.model.vectors import normalize

FARTHEST = 10  # A new node that is more steps from all earlier ones starts at random.
SMOOTHED_LENGTH = 1.25  # Vectors of about this length suit a classifier's usual penalty.


def place_new_nodes(model: Model, walks: WalkedCorpus, earlier: int) -> None:
    """Starts each new node from the mean of its neighbours, working outward from the `earlier`."""
    if model.outputs is not None and not model.outputs[:earlier].any():
        # Plain vectors must serve as outputs too. Trained outputs have the opposite mean.
        inputs = model.inputs[:earlier]
        model.outputs[:earlier] = inputs - 2 * inputs.mean(axis=0, dtype=np.float64)
    rows = walks.rows
    is_placed = rows < earlier
    for _ in range(FARTHEST):
        nodes = np.flatnonzero(~is_placed & (rows != UNKNOWN))
        is_reached = np.zeros(len(nodes), bool)
        for matrix in _by_node(model):
            means = _means(walks, matrix, is_placed, nodes)
            is_reached |= (has_mean := means.any(axis=1))
            matrix[rows[nodes[has_mean]]] = means[has_mean]
        if not is_reached.any():
            return
        is_placed[nodes[is_reached]] = True


def settle_new_nodes(model: Model, walks: WalkedCorpus, earlier: int) -> None:
    """After training on new edges alone, moves each new node back toward its earlier neighbours.

    Walks on those edges never leave them, and so teach a node too narrow a place. It keeps what it
    has learned by the share of its neighbours that are new too.
    """
    rows = walks.rows
    is_earlier, is_known = rows < earlier, rows != UNKNOWN
    nodes = np.flatnonzero(is_known & ~is_earlier)
    flags = (np.arange(len(model.words)) < earlier).astype(np.float32)[:, None]
    shares = _means(walks, flags, is_known, nodes)
    for matrix in _by_node(model):
        own = matrix[rows[nodes]]
        matrix[rows[nodes]] = own + shares * (_means(walks, matrix, is_earlier, nodes) - own)


def smoothed(model: Model, walks: WalkedCorpus, unvisited: Ints, frozen: int) -> Floats:
    """Mixes each node's direction with that of its neighbours. Any `frozen` rows fix the centre."""
    trained, share = model.rows(), np.float32(model.settings.smooth)
    centre = trained[: frozen or None].mean(axis=0, dtype=np.float64)
    own = normalize(trained - centre.astype(np.float32))
    # A hub is a neighbour of many kinds of node, and so says less about each.
    weights = 1 / np.sqrt(np.maximum(model.vocabulary.counts, 1), dtype=np.float32)[:, None]
    sources = walks.rows.copy()
    sources[unvisited] = UNKNOWN
    own *= weights
    mixed = normalize(walks.graph.neighbor_means(own, sources, walks.rows, len(own)))
    own /= weights
    shares = np.full((len(own), 1), share)
    shares[walks.rows[unvisited][walks.rows[unvisited] != UNKNOWN]] = 1
    shares[~mixed.any(axis=1)] = 0
    mixed *= SMOOTHED_LENGTH * shares
    own *= SMOOTHED_LENGTH * (1 - shares)
    mixed += own
    return mixed


def keep_earlier(model: Model, walks: WalkedCorpus, earlier: Floats, is_all: bool) -> None:
    """Restores the earlier smoothed vectors: all, or those of the nodes that have no edge now."""
    assert model.smoothed is not None
    is_kept = np.ones(len(earlier), bool)
    if not is_all:
        is_kept[walks.rows[(walks.rows < len(earlier)) & (walks.graph.degrees() > 0)]] = False
    np.copyto(model.smoothed[: len(earlier)], earlier, where=is_kept[:, None])


def _by_node(model: Model) -> list[Floats]:
    return [matrix for name, matrix in model.matrices().items() if name != "nodes"]


def _means(walks: WalkedCorpus, matrix: Floats, is_used: Flags, nodes: Ints) -> Floats:
    """Returns for each of the `nodes` the mean row of its neighbours that are used."""
    places = np.full(len(is_used), UNKNOWN, np.uint32)
    places[nodes] = np.arange(len(nodes))
    sources = np.where(is_used, walks.rows, np.uint32(UNKNOWN))
    return walks.graph.neighbor_means(matrix, sources, places, len(nodes))
