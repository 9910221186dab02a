"""Joins the other MPI ranks, so that a rank that fails takes them with it."""

import sys
import time
from typing import NoReturn

from w2vcli.api.team import join
from w2vcli.cli.exits import Ending
from w2vcli.cli.options import given
from w2vcli.training.mpi import MpiTeam
from w2vcli.training.team import Team

LEADER_HEAD_START = 1.0  # seconds: an error that every rank meets is then shown once
FLUSH_SECONDS = 0.2  # for the launcher to pass a message on before it kills everything


def join_team(mpi: bool, syncs_per_epoch: int | None, threads: int) -> tuple[Team, int]:
    """The team, and how many threads this rank should use."""
    team, threads = join(mpi, syncs_per_epoch, threads if not mpi or given("threads") else None)
    if isinstance(team, MpiTeam) and team.size > 1:
        _end_together(team)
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
