"""Counts what the training threads share, for each million tokens.

It is not timed, because its cost shows only on more cores than a small machine has.
"""

from collections.abc import Iterator
from statistics import mean

from benchmarks.harness import Bench, Row
from w2vcli._native.train.tile_worker import TileWorker
from w2vcli._native.train.worker import PIECES_PER_COUNT
from w2vcli.config.reading_job import ReadingJob
from w2vcli.config.run_options import RunOptions
from w2vcli.config.settings import Settings
from w2vcli.corpus.sources.files import Source
from w2vcli.training.engine.schedule import Schedule
from w2vcli.training.listener import Listener
from w2vcli.training.mpi.team import Team
from w2vcli.training.plan import make_plan
from w2vcli.training.request import Request
from w2vcli.training.run import worker_factory
from w2vcli.training.text import read

PIECES = 100


def contention(bench: Bench) -> Iterator[Row]:
    for cbow in (False, True):
        settings, team = Settings(cbow=cbow, sample=1e-4), Team()
        request = Request(
            [Source(str(bench.corpus))], settings, ReadingJob(), 1, RunOptions(update="tiles")
        )
        with read(request, Listener(), team) as text:
            plan = make_plan(request, text, Listener(), team)
            worker = worker_factory(plan, team).make()
            assert isinstance(worker, TileWorker)
            yield {"work": "CBOW" if cbow else "skip-gram"} | _count(worker, plan.schedule)


def _count(worker: TileWorker, schedule: Schedule) -> Row:
    """A row that a piece writes is counted once: it then stays in the thread's cache."""
    plans = [worker.planner.listing(piece, 0) for piece in schedule.order(0)[:PIECES].tolist()]
    inputs = mean(len(set(plan["words"][: len(plan["before"])])) for plan in plans)
    outputs = mean(len(set(plan["words"])) for plan in plans)
    pieces = 1e6 / schedule.cuts.piece_length
    lines = (inputs + outputs) * pieces * worker.weights.inputs.strides[0] / 64
    return {
        "locks": 2 * pieces / schedule.cuts.chunk_pieces,
        "atomic writes": pieces / max(PIECES_PER_COUNT // schedule.cuts.slices, 1),
        "million cache lines": lines / 1e6,
    }
