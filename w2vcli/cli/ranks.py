"""Joins the other MPI ranks, and makes a failure on one rank stop all the ranks."""

import sys
import time
from typing import NoReturn

from w2vcli.cli.exits import Ending
from w2vcli.training.mpi.ranks import MpiTeam, join
from w2vcli.training.mpi.team import Team

# The other ranks wait this many seconds before they print an error. If the leading rank has the
# same error, it aborts the job in that time, so the error is shown only once.
LEADER_HEAD_START = 1.0
# The launcher needs this long to forward an error message before the abort kills every rank.
FLUSH_SECONDS = 0.2


def join_team(mpi: bool | None, threads: int | None) -> tuple[Team, int]:
    """Returns the team of ranks that train together, and this rank's number of threads.

    Args:
        mpi: True for --mpi, False for --no-mpi, or None if neither was given. Without --mpi, the
            team is this process alone.
        threads: The value of --threads, or None for the default.

    Raises:
        SettingsError: If a launcher started several ranks and `mpi` is None.
    """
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
