"""What MPI ranks send each other: word counts, ids, and changes to the model.

docs/methods.md explains how the changes are merged.
"""

import math
from collections.abc import Iterator
from itertools import islice
from types import ModuleType
from typing import Any

import numpy as np

from w2vcli._native.text.words import WordTable
from w2vcli._native.train.merge import apply_changes, changed_rows, take_changes
from w2vcli.basics.arrays import Floats, Ids, Ints, row_slices
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import Counts
from w2vcli.model.model import Model
from w2vcli.model.vectors import normalize

STRIPE_IDS = 1 << 11  # This is shorter than most documents.
STRIPES_PER_MESSAGE = 32
MESSAGE_WORDS = 1 << 16
MESSAGE_FLOATS = 1 << 17  # A message stays in the cache, and far below MPI's 32-bit counts.


def total_counts(world: Any, counts: Counts) -> Counts:
    """Adds up the ranks' counts on the leader. Rank order keeps the order of first appearance."""
    total = Counts(WordTable(), sum(world.allgather(counts.lines)))
    own = counts.table.counts()
    messages = (
        (counts.table.text_of(np.arange(rows.start, rows.stop, dtype=np.uint32)), own[rows])
        for rows in row_slices(len(own), 1, MESSAGE_WORDS)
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
    """Yields this rank's equal part of every rank's ids."""
    stripes = cache.stripes(STRIPE_IDS)
    nothing = np.empty(0, np.uint32)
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


class Merger:
    """Makes the ranks' copies of a model equal again."""

    def __init__(self, mpi: ModuleType, model: Model) -> None:
        """Copies the leader's matrices, since another NumPy version may draw other numbers."""
        self._mpi = mpi
        self._world = mpi.COMM_WORLD
        self._normalizer = model.normalizer
        self._bases = {name: matrix.copy() for name, matrix in model.matrices().items()}
        for base, matrix in zip(self._bases.values(), model.matrices().values(), strict=True):
            for rows in row_slices(*base.shape):
                self._world.Bcast(base[rows])
                matrix[rows] = base[rows]

    def adopt(self, model: Model) -> None:
        self._bases["inputs"][:] = model.inputs

    def merge(self, model: Model, share: float, unit: float) -> int:
        """Merges this share of the rows, from the first on. Returns the bytes sent."""
        sent = 0
        for name, matrix in model.matrices().items():
            base = self._bases[name][: math.ceil(share * len(matrix))]
            rows = self._merge_matrix(matrix[: len(base)], base, unit)
            sent += math.ceil(len(base) / 8) + 4 * len(rows) * (base.shape[1] + 1)
            if name == "inputs" and model.settings.unit_input:
                for batch in row_slices(len(rows), base.shape[1]):
                    matrix[rows[batch]] = base[rows[batch]] = normalize(base[rows[batch]])
        # A rank with nothing to train has no say in the normaliser.
        values = self._world.allgather(model.normalizer)
        moved = [value for value in values if value != self._normalizer]
        model.normalizer = self._normalizer = float(np.mean(moved or [self._normalizer]))
        return sent

    def _merge_matrix(self, matrix: Floats, base: Floats, unit: float) -> Ints:
        """Merges the rows that any rank has changed, and returns them."""
        changed = np.packbits(changed_rows(matrix, base))
        self._world.Allreduce(self._mpi.IN_PLACE, changed, self._mpi.BOR)
        rows = np.flatnonzero(np.unpackbits(changed))
        width = base.shape[1] + 1
        for batch in row_slices(len(rows), width, MESSAGE_FLOATS):
            changes = np.empty((batch.stop - batch.start, width), np.float32)
            take_changes(matrix, base, rows[batch], changes)
            self._world.Allreduce(self._mpi.IN_PLACE, changes)
            apply_changes(matrix, base, rows[batch], changes, unit)
        return rows
