"""A team of MPI ranks. Each trains its own copy of the model, and between rounds they merge."""

import math
import os
from collections.abc import Iterator
from itertools import islice
from typing import NoReturn

import numpy as np

from w2vcli import limits
from w2vcli._native.merge import apply_changes, changed_rows, take_changes
from w2vcli._native.words import WordTable
from w2vcli.arrays import Floats, Ids, Ints, row_blocks
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import Counts
from w2vcli.errors import W2VError, import_extra
from w2vcli.model import Model
from w2vcli.training.merge_plan import MergePlan, Round
from w2vcli.training.team import Team, Value
from w2vcli.vectors import normalize

MOST_DEFAULT_SYNCS = 8
STRIPE_IDS = 1 << 11  # shorter than most documents
STRIPES_PER_MESSAGE = 32
MESSAGE_FLOATS = 1 << 17  # stays in the cache, and far below MPI's 32-bit counts
MESSAGE_WORDS = 1 << 16
RANK_COUNT_VARIABLES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")


def launched_ranks() -> int:
    """How many copies of this process a launcher says that it started."""
    sizes = (os.environ.get(variable, "") for variable in RANK_COUNT_VARIABLES)
    return max((int(size) for size in sizes if size.isdigit()), default=1)


class MpiTeam(Team):
    def __init__(self, syncs_per_epoch: int | None = None) -> None:
        try:
            self._mpi = import_extra("mpi4py.MPI", "mpi")
        except RuntimeError as error:
            raise W2VError(
                "mpi4py found no MPI library; load your cluster's, or run: pip install mpich"
            ) from error
        self._world = self._mpi.COMM_WORLD
        # pkl5 sends objects of any size.
        self._objects = import_extra("mpi4py.util.pkl5", "mpi").Intracomm(self._world)
        self.rank, self.size = self._world.rank, self._world.size
        if self.size == 1 < launched_ranks():
            raise W2VError("this mpiexec does not belong to the MPI library that mpi4py loaded")
        if self.size > 1:
            self.syncs_per_epoch = syncs_per_epoch or min(2 * self.size, MOST_DEFAULT_SYNCS)
        self.merges = self.bytes_merged = 0
        self._bases: dict[str, Floats] = {}

    def default_alpha(self, cbow: bool) -> float:
        """The merge damps changes that agree, and a higher rate makes up for it."""
        return super().default_alpha(cbow) * math.pow(min(self.size, 8), 1 / 8 if cbow else 1 / 4)

    def round(self, epoch: int, number: int) -> Round:
        return self._plan.round(epoch, number) if self.size > 1 else Round()

    def ranks_on_these_cpus(self) -> int:
        place = os.uname().nodename, limits.usable_cpu_numbers()
        return self.gather(place).count(place)

    def summary(self) -> dict[str, object]:
        per_merge = self.bytes_merged // max(self.merges, 1)
        return {"ranks": self.size, "merges": self.merges, "bytes_per_merge": per_merge}

    def abort(self, status: int) -> NoReturn:
        self._world.Abort(status)
        raise SystemExit(status)

    def gather(self, value: Value) -> list[Value]:
        return list(self._world.allgather(value))

    def broadcast(self, value: Value | None) -> Value:
        received: Value = self._objects.bcast(value)
        return received

    def total_counts(self, counts: Counts) -> Counts:
        # Shares are consecutive, so adding them by rank keeps the order of first appearance.
        total = Counts(WordTable(), sum(self.gather(counts.lines)))
        own = counts.table.counts()
        messages = (
            (counts.table.spell(np.arange(rows.start, rows.stop, dtype=np.uint32)), own[rows])
            for rows in row_blocks(len(own), 1, MESSAGE_WORDS)
        )
        if self.leads:
            for message in messages:
                total.table.add(*message)
            for rank in range(1, self.size):
                while message := self._world.recv(source=rank):
                    total.table.add(*message)
        else:
            for message in messages:
                self._world.send(message, dest=0)
            self._world.send(None, dest=0)
        return total

    def deal(self, cache: IdCache) -> None:
        """Ranks that read about different things would pull the model different ways."""
        if self.size > 1:
            cache.refill(self._exchange(cache.stripes(STRIPE_IDS)))

    def _exchange(self, stripes: Iterator[Ids]) -> Iterator[Ids]:
        nothing = np.empty(0, np.uint32)
        while True:
            hand = list(islice(stripes, self.size * STRIPES_PER_MESSAGE))
            if not self._world.allreduce(len(hand)):
                return
            yield from self._world.alltoall(
                [
                    np.concatenate([nothing, *hand[(rank - self.rank) % self.size :: self.size]])
                    for rank in range(self.size)
                ]
            )

    def start(self, model: Model, tokens: int) -> None:
        """Takes the leader's matrices, in case another NumPy version drew other numbers."""
        if self.size == 1:
            return
        for name, matrix in model.matrices().items():
            base = self._bases[name] = matrix.copy()
            for rows in row_blocks(*base.shape):
                self._world.Bcast(base[rows])
                matrix[rows] = base[rows]
        self._normalizer = model.normalizer
        self._plan = MergePlan(self.syncs_per_epoch, tokens // self.size, model.settings.cbow)

    def merge(self, model: Model, share: float) -> None:
        if self.size == 1:
            return
        for name, matrix in model.matrices().items():
            base = self._bases[name][: math.ceil(share * len(matrix))]
            rows = self._merge_matrix(matrix[: len(base)], base)
            if name == "inputs" and model.settings.unit_input:
                for block in row_blocks(len(rows), base.shape[1]):
                    matrix[rows[block]] = base[rows[block]] = normalize(base[rows[block]])
        # A rank with nothing to train has no say in the normaliser.
        moved = [value for value in self.gather(model.normalizer) if value != self._normalizer]
        model.normalizer = self._normalizer = float(np.mean(moved or [self._normalizer]))
        self.merges += share == 1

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
        self.bytes_merged += changed.nbytes + 4 * len(rows) * width
        return rows
