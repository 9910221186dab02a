"""A team of MPI ranks. Each trains its own copy of the model, and they merge between rounds."""

import math
import os
from typing import NoReturn

from w2vcli.basics.parallel import thread_count
from w2vcli.config import checks, limits
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import Counts
from w2vcli.errors import SettingsError, W2VError, import_extra, warn
from w2vcli.model.model import Model
from w2vcli.training.mpi import exchange
from w2vcli.training.mpi.merge_plan import MergePlan, Round
from w2vcli.training.mpi.team import Team, Value

MOST_DEFAULT_SYNCS = 8
RANK_COUNT_VARIABLES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")


def launched_ranks() -> int:
    """Returns how many copies of this process a launcher says that it has started."""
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
        self._syncs_were_given = self.size > 1 and bool(syncs_per_epoch)

    def default_alpha(self, cbow: bool) -> float:
        """Returns a higher rate, to make up for the merge, which damps changes that agree."""
        return super().default_alpha(cbow) * math.pow(min(self.size, 8), 1 / 8 if cbow else 1 / 4)

    def sync_at_least(self, times_per_epoch: int) -> None:
        if not self._syncs_were_given:
            self.syncs_per_epoch = max(self.syncs_per_epoch, times_per_epoch)

    def round(self, epoch: int, number: int) -> Round:
        return self._plan.round(epoch, number) if self.size > 1 else super().round(epoch, number)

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
        return exchange.total_counts(self._world, counts)

    def deal(self, cache: IdCache) -> None:
        """Mixes the ranks' text. Ranks with different topics would pull the model apart."""
        if self.size > 1:
            cache.refill(exchange.dealt(self._world, cache))

    def start(self, model: Model, tokens: int) -> None:
        if self.size > 1:
            self._merger = exchange.Merger(self._mpi, model)
            self._plan = MergePlan(
                self.syncs_per_epoch, tokens // self.size, model.settings.cbow, self.tiers
            )

    def adopt(self, model: Model) -> None:
        if self.size > 1:
            self._merger.adopt(model)

    def merge(self, model: Model, share: float, unit: float = 0) -> None:
        if self.size > 1:
            self.bytes_merged += self._merger.merge(model, share, unit)
            self.merges += share == 1


def join(mpi: bool | None, syncs_per_epoch: int | None, threads: int | None) -> tuple[Team, int]:
    """Joins the other ranks. Returns the team, and how many threads this rank should use.

    It warns of a launch that would waste the machine.
    """
    checks.needs("syncs_per_epoch", syncs_per_epoch, "mpi", mpi)
    if mpi is None and (copies := launched_ranks()) > 1:
        raise SettingsError(
            f"this is one of {copies} ranks, which would each train alone and write the same "
            "files; add `mpi` to train together, or `mpi=False` to insist"
        )
    if not checks.flag("mpi", mpi or False):
        return Team(), thread_count(threads)

    if syncs_per_epoch is not None:
        syncs_per_epoch = checks.whole("syncs_per_epoch", syncs_per_epoch, 1, limits.MOST_SYNCS)
    team = MpiTeam(syncs_per_epoch)
    cpus = limits.usable_cpu_numbers()
    neighbors = team.ranks_on_these_cpus()
    # A quota is for the whole container, and so for all its ranks.
    host = os.uname().nodename
    beside = [theirs for place, theirs in team.gather((host, cpus)) if place == host]
    if threads is None:
        quota = limits.usable_cpus()
        threads = max(1, len(cpus) // neighbors if quota == len(cpus) else quota // len(beside))
        # Open MPI binds each rank to one core, which may have two CPUs.
        is_cramped = len(cpus) <= 2 and len(cpus.union(*beside)) < (os.cpu_count() or 1)
    else:
        is_cramped = len(cpus) < min(thread_count(threads), os.cpu_count() or 1)
    cramped = [rank for rank in team.gather((len(cpus), threads) if is_cramped else None) if rank]
    if cramped and team.leads:
        cores = "one core" if cramped[0][0] == 1 else f"{cramped[0][0]} CPUs"
        warn(
            f"a rank is bound to {cores} and runs {cramped[0][1]} thread(s) there, though the "
            "machine has more; start it with mpiexec --bind-to none, or srun --cpus-per-task"
        )
    return team, threads
