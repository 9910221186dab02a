"""Passes what each rank has read on to the others: its counts, and its ids."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from w2vcli._native.words import WordTable
from w2vcli.arrays import Ids, row_blocks
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import Counts

STRIPE_IDS = 1 << 11  # shorter than most documents
STRIPES_PER_MESSAGE = 32
MESSAGE_WORDS = 1 << 16


def total_counts(world: Any, counts: Counts) -> Counts:
    """Shares are consecutive, so adding them by rank keeps the order of first appearance."""
    total = Counts(WordTable(), sum(world.allgather(counts.lines)))
    own = counts.table.counts()
    messages = (
        (counts.table.spell(np.arange(rows.start, rows.stop, dtype=np.uint32)), own[rows])
        for rows in row_blocks(len(own), 1, MESSAGE_WORDS)
    )
    if world.rank == 0:
        for message in messages:
            total.table.add(*message)
        for rank in range(1, world.size):
            while message := world.recv(source=rank):
                total.table.add(*message)
    else:
        for message in messages:
            world.send(message, dest=0)
        world.send(None, dest=0)
    return total


def dealt(world: Any, cache: IdCache) -> Iterator[Ids]:
    """This rank's equal part of every rank's ids."""
    stripes, nothing = cache.stripes(STRIPE_IDS), np.empty(0, np.uint32)
    while True:
        hand = list(islice(stripes, world.size * STRIPES_PER_MESSAGE))
        if not world.allreduce(len(hand)):
            return
        yield from world.alltoall(
            [
                np.concatenate([nothing, *hand[(rank - world.rank) % world.size :: world.size]])
                for rank in range(world.size)
            ]
        )
