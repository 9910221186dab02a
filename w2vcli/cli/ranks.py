"""Joins the other MPI ranks, and has a rank that fails stop them all."""

import sys
import time
from typing import NoReturn

from w2vcli.cli.exits import Ending
from w2vcli.cli.options import given
from w2vcli.training.mpi.ranks import MpiTeam, join
from w2vcli.training.mpi.team import Team

LEADER_HEAD_START = 1.0  # The others wait this many seconds, so that a shared error is shown once.
FLUSH_SECONDS = 0.2  # The launcher needs this long to pass a message on before it kills all.


def join_team(mpi: bool | None, syncs_per_epoch: int | None, threads: int) -> tuple[Team, int]:
    """Returns the team, and how many threads this rank should use."""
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
