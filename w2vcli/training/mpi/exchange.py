"""Exchanges word counts, token ids and changes to the model between MPI ranks.

`world` is always the MPI communicator of all ranks. docs/methods.md explains how the changes are
merged.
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

# Token ids are distributed in stripes of up to this many consecutive ids, which is shorter than
# most documents.
STRIPE_IDS = 1 << 11
STRIPES_PER_MESSAGE = 32
MESSAGE_WORDS = 1 << 16
# A message of this size fits in the CPU cache, and is far below the limit of MPI's 32-bit counts.
MESSAGE_FLOATS = 1 << 17


def total_counts(world: Any, counts: Counts) -> Counts:
    """Returns the sum of all ranks' word counts on rank 0. Other ranks get an empty word table.

    The counts are added in rank order, so that the words stay in order of first appearance.
    """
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
    """Deals out this rank's token ids to all ranks in stripes, and yields the ids that it receives.

    Each rank receives an equal part of every rank's ids.
    """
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
    """Merges the ranks' changes, so that their copies of the model are equal again.

    A rank's change is measured from the base: a copy of each matrix as it was after the last merge.
    """

    def __init__(self, mpi: ModuleType, model: Model) -> None:
        """Overwrites the model's matrices with those of rank 0, and takes them as the base.

        Equal seeds are not enough, because a rank with another NumPy version may draw different
        initial values.
        """
        self._mpi = mpi
        self._world = mpi.COMM_WORLD
        self._normalizer = model.normalizer
        self._bases = {name: matrix.copy() for name, matrix in model.matrices().items()}
        for base, matrix in zip(self._bases.values(), model.matrices().values(), strict=True):
            for rows in row_slices(*base.shape):
                self._world.Bcast(base[rows])
                matrix[rows] = base[rows]

    def adopt(self, model: Model) -> None:
        """Takes the current input vectors, which must be equal on all ranks, as the base."""
        self._bases["inputs"][:] = model.inputs

    def merge(self, model: Model, share: float, unit: float) -> int:
        """Merges the first rows of each matrix, and NCE's normaliser, across all ranks.

        Args:
            model: This rank's model, which is changed in place.
            share: The share of each matrix's rows to merge, from 0 to 1.
            unit: Merged values are rounded to multiples of this power of two. 0 means no rounding.

        Returns:
            The number of bytes that this rank has sent.
        """
        sent = 0
        for name, matrix in model.matrices().items():
            base = self._bases[name][: math.ceil(share * len(matrix))]
            rows = self._merge_matrix(matrix[: len(base)], base, unit)
            sent += math.ceil(len(base) / 8) + 4 * len(rows) * (base.shape[1] + 1)
            if name == "inputs" and model.settings.unit_input:
                for batch in row_slices(len(rows), base.shape[1]):
                    matrix[rows[batch]] = base[rows[batch]] = normalize(base[rows[batch]])
        # A rank that had nothing to train has not moved its normaliser, and is left out of the
        # mean.
        values = self._world.allgather(model.normalizer)
        moved = [value for value in values if value != self._normalizer]
        model.normalizer = self._normalizer = float(np.mean(moved or [self._normalizer]))
        return sent

    def _merge_matrix(self, matrix: Floats, base: Floats, unit: float) -> Ints:
        """Merges the rows that any rank has changed, and returns their indices."""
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
