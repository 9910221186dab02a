"""Makes the ranks' copies of a model equal again. docs/cluster.md has the rule."""

import math
from types import ModuleType

import numpy as np

from w2vcli._native.merge import apply_changes, changed_rows, take_changes
from w2vcli.arrays import Floats, Ints, row_blocks
from w2vcli.model import Model
from w2vcli.vectors import normalize

MESSAGE_FLOATS = 1 << 17  # stays in the cache, and far below MPI's 32-bit counts


class Merger:
    def __init__(self, mpi: ModuleType, model: Model) -> None:
        """Takes the leader's matrices, in case another NumPy version drew other numbers."""
        self._mpi, self._world = mpi, mpi.COMM_WORLD
        self._normalizer = model.normalizer
        self._bases = {name: matrix.copy() for name, matrix in model.matrices().items()}
        for base, matrix in zip(self._bases.values(), model.matrices().values(), strict=True):
            for rows in row_blocks(*base.shape):
                self._world.Bcast(base[rows])
                matrix[rows] = base[rows]

    def adopt(self, model: Model) -> None:
        self._bases["inputs"][:] = model.inputs

    def merge(self, model: Model, share: float) -> int:
        """Merges this share of the rows, from the first on. Returns the bytes sent."""
        sent = 0
        for name, matrix in model.matrices().items():
            base = self._bases[name][: math.ceil(share * len(matrix))]
            rows = self._merge_matrix(matrix[: len(base)], base)
            sent += math.ceil(len(base) / 8) + 4 * len(rows) * (base.shape[1] + 1)
            if name == "inputs" and model.settings.unit_input:
                for block in row_blocks(len(rows), base.shape[1]):
                    matrix[rows[block]] = base[rows[block]] = normalize(base[rows[block]])
        # A rank with nothing to train has no say in the normaliser.
        values = self._world.allgather(model.normalizer)
        moved = [value for value in values if value != self._normalizer]
        model.normalizer = self._normalizer = float(np.mean(moved or [self._normalizer]))
        return sent

    def _merge_matrix(self, matrix: Floats, base: Floats) -> Ints:
        """Merges the rows that any rank has changed, and returns them."""
        changed = np.packbits(changed_rows(matrix, base))
        self._world.Allreduce(self._mpi.IN_PLACE, changed, self._mpi.BOR)
        rows = np.flatnonzero(np.unpackbits(changed))
        width = base.shape[1] + 1
        for block in row_blocks(len(rows), width, MESSAGE_FLOATS):
            changes = np.empty((block.stop - block.start, width), np.float32)
            take_changes(matrix, base, rows[block], changes)
            self._world.Allreduce(self._mpi.IN_PLACE, changes)
            apply_changes(matrix, base, rows[block], changes)
        return rows
