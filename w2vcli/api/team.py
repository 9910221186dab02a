"""Joins the other MPI ranks, and warns of launches that would waste the machine."""

import os

from w2vcli import checks, limits
from w2vcli.api.threads import thread_count
from w2vcli.errors import warn
from w2vcli.training.mpi import MpiTeam, launched_ranks
from w2vcli.training.team import Team


def join(mpi: bool, syncs_per_epoch: int | None, threads: int | None) -> tuple[Team, int]:
    """The team, and how many threads this rank should use."""
    checks.needs("syncs_per_epoch", syncs_per_epoch, "mpi", mpi)
    if not mpi:
        if (copies := launched_ranks()) > 1:
            warn(f"started as one of {copies} ranks without `mpi`, so each trains alone; add `mpi`")
        return Team(), thread_count(threads)

    if syncs_per_epoch is not None:
        syncs_per_epoch = checks.whole("syncs_per_epoch", syncs_per_epoch, 1, limits.MOST_SYNCS)
    team = MpiTeam(syncs_per_epoch)
    cpus = limits.usable_cpu_numbers()
    sharing = team.ranks_on_these_cpus()
    # A quota is for the whole container, and so for all its ranks.
    host = os.uname().nodename
    beside = [theirs for place, theirs in team.gather((host, cpus)) if place == host]
    if threads is None:
        quota = limits.usable_cpus()
        threads = max(1, len(cpus) // sharing if quota == len(cpus) else quota // len(beside))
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
