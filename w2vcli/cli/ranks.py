"""Joins the other MPI ranks, and has a rank that fails stop them all."""

import sys
import time
from typing import NoReturn

from w2vcli.cli.exits import Ending
from w2vcli.training.mpi.ranks import MpiTeam, join
from w2vcli.training.mpi.team import Team

LEADER_HEAD_START = 1.0  # The others wait this many seconds, so that a shared error is shown once.
FLUSH_SECONDS = 0.2  # The launcher needs this long to pass a message on before it kills all.


def join_team(mpi: bool | None, threads: int | None) -> tuple[Team, int]:
    """Returns the team, and how many threads this rank should use."""
    team, threads = join(mpi, threads)
    if isinstance(team, MpiTeam):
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
