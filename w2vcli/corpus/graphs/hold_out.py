"""Hides edges from training. Their ends and the seed choose them, so any list gives the same."""

from hashlib import blake2b

import numpy as np

from w2vcli.basics.arrays import Hashes, Ids
from w2vcli.config.settings import Settings
from w2vcli.corpus.graphs.edges import EdgeList
from w2vcli.model.vocabulary import encode_word


def hide_edges(listed: EdgeList, share: float, settings: Settings) -> Ids:
    """Takes this share of the edges out of the list, and returns each once, as a row of two nodes.

    Where an edge has no direction and no sides, a coin says which of its ends comes first.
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
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits
