"""Joins the other MPI ranks, and warns of launches that would waste the machine."""

import os
import sys
import time
from typing import NoReturn

from w2vcli import limits
from w2vcli.cli.exits import Ending
from w2vcli.cli.options import given
from w2vcli.errors import warn
from w2vcli.training.mpi import MpiTeam, launched_ranks
from w2vcli.training.team import Team

LEADER_HEAD_START = 1.0  # seconds: an error that every rank meets is then shown once
FLUSH_SECONDS = 0.2  # for the launcher to pass a message on before it kills everything


def join_team(mpi: bool, syncs_per_epoch: int | None, threads: int) -> tuple[Team, int]:
    """The team, and how many threads this rank should use."""
    if not mpi:
        if (copies := launched_ranks()) > 1:
            warn(f"started as one of {copies} ranks without --mpi, so each trains alone; add --mpi")
        return Team(), threads

    team = MpiTeam(syncs_per_epoch)
    if team.size > 1:
        _end_together(team)
    cpus = limits.usable_cpus()
    sharing = team.ranks_on_these_cpus()
    if not given("threads"):
        threads = max(1, cpus // sharing)
    squeezed = cpus < min(threads, os.cpu_count() or 1)
    cramped = [rank for rank in team.gather((cpus, threads) if squeezed else None) if rank]
    if cramped and team.leads:
        cores = "one core" if cramped[0][0] == 1 else f"{cramped[0][0]} CPUs"
        warn(
            f"a rank is bound to {cores} but runs {cramped[0][1]} threads; "
            "start it with mpiexec --bind-to none, or srun --cpus-per-task"
        )
    return team, threads


def _end_together(team: MpiTeam) -> None:
    def abort(status: int) -> NoReturn:
        sys.stderr.flush()
        time.sleep(FLUSH_SECONDS)
        team.abort(status)

    Ending.abort = abort
    if not team.leads:
        Ending.prefix = f"[rank {team.rank}] "
        Ending.before_report = lambda: time.sleep(LEADER_HEAD_START)
