"""Uses a graph's edges directly, to place new nodes and to smooth the trained vectors.

A node has an id in the graph and a row in the model, and `WalkedCorpus.rows` maps ids to rows. In
continued training, the first `earlier` rows belong to the earlier model's nodes. "Graphs" in
docs/methods.md explains the methods.
"""

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.basics.arrays import Flags, Floats, Ints
from w2vcli.corpus.graphs.walks import WalkedCorpus
from w2vcli.model.model import Model
from w2vcli.model.vectors import normalize, zero_rows

# A new node keeps its random initial vector unless a path of at most this many edges joins it to an
# earlier node.
FARTHEST = 10
SMOOTHED_LENGTH = 2.0  # Vectors of about this length suit a classifier's usual regularisation.
HUB_POWER = 1 / 3  # In smoothing, a neighbour's weight is divided by its count to this power.


def place_new_nodes(model: Model, walks: WalkedCorpus, earlier: int) -> None:
    """Initialises each new node's vectors to the mean of its neighbours' vectors.

    The neighbours of the earlier nodes are placed first, then the neighbours of those neighbours,
    and so on. Each mean includes only the nodes that are already placed.
    """
    if model.outputs is not None and not model.outputs[:earlier].any():
        # Plain vectors come without output vectors, so the inputs stand in for the outputs. In a
        # trained model, the mean of all outputs points opposite to the mean of all inputs.
        # Subtracting the inputs' mean twice gives the stand-ins that opposite mean.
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
    """Moves each new node toward the mean of its earlier neighbours, after training on an addition.

    Walks on the new edges never leave those edges, and so give a distorted picture of the graph.
    Each new node moves by the share of its edges that lead to earlier nodes. A node that has only
    earlier neighbours ends at their mean.
    """
    rows = walks.rows
    is_earlier, is_known = rows < earlier, rows != UNKNOWN
    nodes = np.flatnonzero(is_known & ~is_earlier)
    flags = (np.arange(len(model.words)) < earlier).astype(np.float32)[:, None]
    shares = _means(walks, flags, is_known, nodes)
    for matrix in _by_node(model):
        own = matrix[rows[nodes]]
        matrix[rows[nodes]] = own + shares * (_means(walks, matrix, is_earlier, nodes) - own)


def smoothed(
    model: Model, walks: WalkedCorpus, unvisited: Ints, frozen: int, is_addition: bool
) -> Floats:
    """Returns each node's direction, mixed with the mean direction of the nodes two edges away.

    A node's neighbours may be unlike the node, as adjectives are unlike the nouns beside them. But
    two nodes that share neighbours are alike, whether or not they resemble those neighbours. So the
    vectors are propagated twice.

    Args:
        model: The trained model, which is not changed.
        walks: The graph, and each node's row in the model.
        unvisited: The ids of the new nodes that no walk has visited. Such a node passes nothing on
            to its neighbours, and takes its whole vector from them.
        frozen: The number of frozen rows. If there are any, the vectors are centred on the mean of
            those rows alone.
        is_addition: Whether the graph has only the edges of new nodes.
    """
    # A hub is a neighbour of many kinds of node, and so says less about each.
    # The power is taken in float64, since in float32 it rounds differently on each CPU.
    weights = (np.maximum(model.vocabulary.counts, 1)[:, None] ** -HUB_POWER).astype(np.float32)
    sources = walks.rows.copy()
    sources[unvisited] = UNKNOWN
    # An addition lacks the earlier nodes' edges. A node's output vector was trained to match the
    # input vectors around that node, and so stands in for the first propagation.
    uses_outputs = is_addition and model.settings.matrix == "in" and model.outputs is not None
    mixed = _directions(model.rows("out" if uses_outputs else None), frozen)
    for _ in range(1 if is_addition else 2):
        mixed *= weights
        mixed = normalize(walks.graph.neighbor_means(mixed, sources, walks.rows, len(mixed)))
    shares = np.full((len(mixed), 1), model.settings.smooth, np.float32)
    shares[walks.rows[unvisited][walks.rows[unvisited] != UNKNOWN]] = 1
    shares[~mixed.any(axis=1)] = 0
    own = _directions(model.rows(), frozen)  # Computing this last saves a matrix of memory.
    mixed *= SMOOTHED_LENGTH * shares
    own *= SMOOTHED_LENGTH * (1 - shares)
    mixed += own
    # On a dense graph all the means share a direction, which would raise every cosine.
    mixed -= _centre(mixed, frozen)
    return mixed


def keep_earlier(model: Model, walks: WalkedCorpus, earlier: Floats, is_all: bool) -> None:
    """Restores earlier nodes' vectors in `model.smoothed`, and scales the other vectors to match.

    The scaling keeps a classifier that was fitted to the earlier vectors usable.

    Args:
        model: The model, which has just been smoothed.
        walks: The graph of this run.
        earlier: The earlier model's smoothed vectors.
        is_all: If True, restore all earlier nodes. Otherwise restore only the nodes that have no
            edge in this run's graph.
    """
    assert model.smoothed is not None
    if length := _total_length(model.smoothed[: len(earlier)]):
        model.smoothed *= _total_length(earlier) / length
    is_kept = np.ones(len(earlier), bool)
    if not is_all:
        is_kept[walks.rows[(walks.rows < len(earlier)) & (walks.graph.degrees() > 0)]] = False
    # An untrained node's row of zeros is not restored, because this run may have given the node a
    # vector from its features.
    is_kept[zero_rows(earlier)] = False
    np.copyto(model.smoothed[: len(earlier)], earlier, where=is_kept[:, None])


def _directions(rows: Floats, frozen: int) -> Floats:
    """Returns a copy of the rows, centred and with length 1."""
    return normalize(rows - _centre(rows, frozen))


def _centre(rows: Floats, frozen: int) -> Floats:
    centre: Floats = rows[: frozen or None].mean(axis=0, dtype=np.float64).astype(np.float32)
    return centre


def _total_length(rows: Floats) -> float:
    """Returns the Frobenius norm, without a copy of the rows."""
    return float(np.sqrt(np.einsum("ij,ij->", rows, rows, dtype=np.float64)))


def _by_node(model: Model) -> list[Floats]:
    """Returns the matrices that have a row for each graph node: all but the Huffman tree's."""
    return [matrix for name, matrix in model.matrices().items() if name != "nodes"]


def _means(walks: WalkedCorpus, matrix: Floats, is_used: Flags, nodes: Ints) -> Floats:
    """Returns, for each of the `nodes`, the mean row of the neighbours that `is_used` marks."""
    places = np.full(len(is_used), UNKNOWN, np.uint32)
    places[nodes] = np.arange(len(nodes))
    sources = np.where(is_used, walks.rows, np.uint32(UNKNOWN))
    return walks.graph.neighbor_means(matrix, sources, places, len(nodes))
