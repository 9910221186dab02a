"""Holds edges out of training, to evaluate link prediction.

An edge is chosen by a hash of its two node names and the seed. The same edges are therefore held
out whatever the order or the format of the edge list.
"""

from hashlib import blake2b

import numpy as np

from w2vcli.basics.arrays import Hashes, Ids
from w2vcli.config.settings import Settings
from w2vcli.corpus.graphs.edges import EdgeList
from w2vcli.model.vocabulary import encode_word


def hide_edges(listed: EdgeList, share: float, settings: Settings) -> Ids:
    """Removes a random share of the edges from the list, and returns them.

    Args:
        listed: The edges, which are changed in place.
        share: The probability that an edge is held out.
        settings: Supplies `seed` and `directed`.

    Returns:
        A row of two node ids for each distinct held-out edge, except self-loops and edges of weight
        0. If the graph is neither directed nor bipartite, the hash also decides which node comes
        first.
    """
    key = settings.seed.to_bytes(8, "little")
    digests = (blake2b(encode_word(node), digest_size=8, key=key).digest() for node in listed.nodes)
    marks: Hashes = np.frombuffer(b"".join(digests), "<u8")
    has_order = settings.directed or listed.sides
    hidden = [np.empty((0, 2), np.uint32)]
    for number, batch in enumerate(listed.batches):
        first, second = marks[batch.sources], marks[batch.targets]
        draws = _mixed((_mixed(first) if has_order else first) + second)
        is_hidden = draws < np.uint64(share * 2.0**64)
        listed.batches[number] = batch.where(~is_hidden)
        is_hidden &= batch.sources != batch.targets
        is_hidden &= batch.weights > 0 if len(batch.weights) else True
        ends = np.column_stack([batch.sources[is_hidden], batch.targets[is_hidden]])
        if not has_order:
            is_turned = (_mixed(draws ^ first) < _mixed(draws ^ second))[is_hidden]
            ends[is_turned] = ends[is_turned, ::-1]
        hidden.append(ends)
    return np.unique(np.concatenate(hidden), axis=0)


def _mixed(bits: Hashes) -> Hashes:
    """Scrambles 64-bit values with the finaliser of SplitMix64."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits
