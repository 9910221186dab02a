"""Starts and coordinates MPI ranks. Each rank trains its own copy of the model between merges."""

import os
from types import ModuleType
from typing import NoReturn

from w2vcli.basics.parallel import thread_count
from w2vcli.config import checks, limits
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import Counts
from w2vcli.errors import SettingsError, W2VError, import_extra, warn
from w2vcli.model.model import Model
from w2vcli.training.mpi import exchange
from w2vcli.training.mpi.team import Team, Value

RANK_COUNT_VARIABLES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")


def launched_ranks() -> int:
    """Returns how many ranks mpiexec or srun has started, according to the environment, or 1."""
    variables = dict(os.environ)
    # `srun --pty` runs a shell as the first task. A command that is typed into that shell is a
    # single process, whatever the number of tasks.
    if "SLURM_PTY_PORT" in variables and variables.get("SLURM_PROCID", "0") == "0":
        variables.pop("SLURM_STEP_NUM_TASKS", None)
    sizes = (variables.get(variable, "") for variable in RANK_COUNT_VARIABLES)
    return max((int(size) for size in sizes if size.isdigit()), default=1)


class MpiTeam(Team):
    """A team of several MPI ranks, which exchange word counts, token ids and model changes.

    `Team` documents the methods that this class overrides.
    """

    def __init__(self, mpi: ModuleType) -> None:
        self._mpi = mpi
        self._world = mpi.COMM_WORLD
        # pkl5 sends objects of any size.
        self._objects = import_extra("mpi4py.util.pkl5", "mpi").Intracomm(self._world)
        self.rank, self.size = self._world.rank, self._world.size

    def abort(self, status: int) -> NoReturn:
        """Terminates all ranks with this exit status."""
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
        """Mixes the ranks' text, because ranks that saw different topics would drift apart."""
        cache.refill(exchange.dealt(self._world, cache))

    def start(self, model: Model) -> None:
        # Free any previous merger's copy of the model before a new copy is made.
        vars(self).pop("_merger", None)
        self._merger = exchange.Merger(self._mpi, model)

    def adopt(self, model: Model) -> None:
        self._merger.adopt(model)

    def merge(self, model: Model, share: float, unit: float = 0) -> None:
        self.bytes_merged += self._merger.merge(model, share, unit)
        self.merges += share == 1


def join(mpi: bool | None, threads: int | None) -> tuple[Team, int]:
    """Returns this process's team, and the number of threads that this process should use.

    Args:
        mpi: True to train together with the other MPI ranks, False to train alone, or None if the
            user has not chosen.
        threads: The number of threads that the user has asked for, or None for the default.

    Raises:
        SettingsError: `mpi` is None although a launcher has started several ranks, or an argument
            is invalid.
        W2VError: mpi4py or an MPI library is missing, or the launcher belongs to a different MPI
            library.
    """
    if mpi is None and (copies := launched_ranks()) > 1:
        raise SettingsError(
            f"this is one of {copies} ranks, which would each train alone and write the same "
            "files; add `mpi` to train together, or `mpi=False` to train alone"
        )
    if not checks.flag("mpi", mpi or False):
        return Team(), thread_count(threads)

    try:
        library = import_extra("mpi4py.MPI", "mpi")
    except RuntimeError as error:
        raise W2VError(
            "mpi4py found no MPI library; load your cluster's MPI library, or run: "
            "pip install mpich"
        ) from error
    if library.COMM_WORLD.size == 1 < launched_ranks():
        raise W2VError(
            "this mpiexec does not belong to the MPI library that mpi4py loaded, so the ranks "
            "cannot reach each other; start them with the mpiexec of that library"
        )
    team = MpiTeam(library) if library.COMM_WORLD.size > 1 else Team()
    return team, _threads_of_rank(team, threads)


def _threads_of_rank(team: Team, threads: int | None) -> int:
    """Returns this rank's number of threads. By default, ranks that share CPUs divide them evenly.

    Warns if the launcher has bound a rank to so few CPUs that other CPUs stay idle.
    """
    host, cpus = os.uname().nodename, limits.usable_cpu_numbers()
    # A CPU quota applies to the whole container, so all ranks on this host share the quota.
    beside = [theirs for place, theirs in team.gather((host, cpus)) if place == host]
    if threads is None:
        quota = limits.usable_cpus()
        threads = max(
            1, len(cpus) // beside.count(cpus) if quota == len(cpus) else quota // len(beside)
        )
        # Open MPI binds each rank to one core, which may have two CPUs.
        is_cramped = len(cpus) <= 2 and len(cpus.union(*beside)) < (os.cpu_count() or 1)
    else:
        is_cramped = len(cpus) < min(thread_count(threads), os.cpu_count() or 1)
    cramped = [rank for rank in team.gather((len(cpus), threads) if is_cramped else None) if rank]
    if cramped and team.leads:
        cores = "one core" if cramped[0][0] == 1 else f"{cramped[0][0]} CPUs"
        warn(
            f"a rank is bound to {cores} and runs {cramped[0][1]} thread(s) there, though the "
            "machine has more CPUs; start the ranks with mpiexec --bind-to none, or srun "
            "--cpus-per-task"
        )
    return threads
