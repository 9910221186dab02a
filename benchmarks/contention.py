"""Counts what the training threads share, for each million tokens.

It is not timed, because its cost shows only on more cores than a small machine has.
"""

from collections.abc import Iterator
from contextlib import closing
from statistics import mean

from benchmarks.harness import Bench, Row
from w2vcli._native.train import kernel
from w2vcli._native.train.tile_worker import TileWorker
from w2vcli._native.train.worker import PIECES_PER_COUNT
from w2vcli.config.reading import Reading
from w2vcli.config.settings import MIN_COUNT, Settings
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.sources.files import Source
from w2vcli.training.engine.distributions import build_tables
from w2vcli.training.engine.schedule import Schedule
from w2vcli.training.engine.workers import WorkerFactory
from w2vcli.training.job import Job
from w2vcli.training.start import first_weights
from w2vcli.training.words import Words

PIECES = 100


def contention(bench: Bench) -> Iterator[Row]:
    with closing(IdCache()) as cache:
        corpus = CountedCorpus([Source(str(bench.corpus))], Reading(), 1, cache)
        words = corpus.counts.vocabulary(MIN_COUNT)
        corpus.renumber(words.words)
        for cbow in (False, True):
            job = Job([], Settings(cbow=cbow, sample=1e-4), update="tiles")
            weights = first_weights(job, Words(words, words, 0), 1, None, None)
            tables = build_tables(job.settings, words, words.counts)
            schedule = Schedule(job.settings, cache.length, tables.mean_outputs)
            schedule.cut_for_tiles()
            lengths = schedule.piece_length, schedule.slices
            worker = WorkerFactory(weights, tables, kernel.chosen(), cache, *lengths).make()
            assert isinstance(worker, TileWorker)
            yield {"work": "CBOW" if cbow else "skip-gram"} | _count(worker, schedule)


def _count(worker: TileWorker, schedule: Schedule) -> Row:
    """A row that a piece writes is counted once: it then stays in the thread's cache."""
    plans = [worker.planner.listing(piece, 0) for piece in schedule.order(0)[:PIECES].tolist()]
    inputs = mean(len(set(plan["words"][: len(plan["before"])])) for plan in plans)
    outputs = mean(len(set(plan["words"])) for plan in plans)
    pieces = 1e6 / schedule.piece_length
    lines = (inputs + outputs) * pieces * worker.weights.inputs.strides[0] / 64
    return {
        "locks": 2 * pieces / schedule.chunk_pieces,
        "atomic writes": pieces / max(PIECES_PER_COUNT // schedule.slices, 1),
        "million cache lines": lines / 1e6,
    }
