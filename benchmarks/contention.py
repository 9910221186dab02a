"""Counts what the training threads share, for each million tokens.

It is not timed, because its cost shows only on more cores than a small machine has.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.harness import Bench, Row
from w2vcli._native.train.tile_worker import TileWorker
from w2vcli._native.train.worker import PIECES_PER_COUNT
from w2vcli.config.reading_job import ReadingJob
from w2vcli.config.run_options import RunOptions
from w2vcli.config.settings import Settings
from w2vcli.corpus.sources.files import Source
from w2vcli.training.engine.hot_rows import Tier, plan_hot_rows
from w2vcli.training.engine.schedule import Schedule
from w2vcli.training.listener import Listener
from w2vcli.training.mpi.team import Team
from w2vcli.training.plan import make_plan
from w2vcli.training.request import Request
from w2vcli.training.run import worker_factory
from w2vcli.training.text import read

PIECES = 1000
THREADS = (1, 2, 16, 64)  # One thread has no hot rows, so its counts are those without copies.


def contention(bench: Bench) -> Iterator[Row]:
    for cbow, sample in ((False, 1e-4), (True, 1e-4), (True, 1e-3)):
        settings, team = Settings(cbow=cbow, sample=sample), Team()
        request = Request(
            [Source(str(bench.corpus))], settings, ReadingJob(), 1, RunOptions(update="tiles")
        )
        with read(request, Listener(), team) as text:
            plan = make_plan(request, text, Listener(), team)
            worker = (factory := worker_factory(plan, team)).make()
            assert isinstance(worker, TileWorker)
            pieces = plan.schedule.order(0)[:PIECES].tolist()
            listings = [worker.planner.listing(piece, 0) for piece in pieces]
            for threads in THREADS:
                tiers = plan_hot_rows(factory, plan.schedule, threads, plan.merges.rounds).tiers
                work = {
                    "work": "CBOW" if cbow else "skip-gram",
                    "sample": f"{sample:g}",
                    "threads": threads,
                }
                yield work | _count(listings, plan.schedule, tiers)


def _count(listings: list[Any], schedule: Schedule, tiers: list[Tier]) -> Row:
    """A shared row is written for each use. If it is a hot row, it is written for each merge."""
    pieces = 1e6 / schedule.cuts.piece_length
    used = {
        "inputs": [one["words"][: len(one["before"])] for one in listings],
        "outputs": [one["words"] for one in listings],
    }
    writes = {name: np.bincount(np.concatenate(rows)) / len(rows) for name, rows in used.items()}
    for tier in tiers:
        writes[tier.matrix][tier.rows] = 1 / tier.period
    return {
        "locks": 2 * pieces / schedule.cuts.chunk_pieces,
        "atomic writes": pieces / max(PIECES_PER_COUNT // schedule.cuts.slices, 1),
        "writes to shared rows": round(pieces * sum(rows.sum() for rows in writes.values())),
        "to the most written one": round(pieces * max(rows.max() for rows in writes.values())),
    }
