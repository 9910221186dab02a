"""Counts what the training threads share, for each million tokens.

It is not timed, because its cost shows only on more cores than a small machine has.
"""

from w2vcli._native.worker import PIECES_PER_COUNT
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import product

from benchmarks.harness import Bench, Row
from w2vcli._native import kernel
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.sources import Source
from w2vcli.model import padded
from w2vcli.reading import Reading
from w2vcli.settings import MIN_COUNT, Settings
from w2vcli.training.job import Job
from w2vcli.training.start import first_model
from w2vcli.training.tables import build_tables, usual_sharing
from w2vcli.training.trainer import Trainer

THREADS, PIECES, REPEATS = 16, 500, 100


def contention(bench: Bench) -> Iterator[Row]:
    with closing(IdCache()) as cache:
        corpus = CountedCorpus([Source(str(bench.corpus))], Reading(), 1, cache)
        words = corpus.counts.vocabulary(MIN_COUNT)
        corpus.renumber(words.words)
        for cbow, shared in product((False, True), (1, usual_sharing(Settings(), words.counts))):
            settings = Settings(cbow=cbow, sample=1e-4, noise_sharing=shared)
            model = first_model(Job([], settings), words)
            tables = build_tables(settings, words, words.counts)
            trainer = Trainer(model, tables, cache, kernel.chosen(), THREADS)
            yield {"work": "CBOW" if cbow else "skip-gram", "noise sharing": shared} | _count(
                trainer
            )


def _count(trainer: Trainer) -> Row:
    """A row that a piece writes is counted once: it then stays in the thread's cache."""
    worker, schedule = trainer.workers[0], trainer.schedule
    hot, rows = len(worker.hot_rows.own.get("outputs", [])), 0
    for piece in (sample := schedule.order(0)[:PIECES].tolist()):
        blocks = worker.planner.blocks([piece], 0)
        rows += len({row for inputs, _, _ in blocks for row in inputs})
        rows += len({row for _, outputs, _ in blocks for row in outputs if row >= hot})
    started = time.perf_counter()
    for _ in range(REPEATS):
        worker.hot_rows.fetch()
        worker.hot_rows.contribute(1 / THREADS)
    seconds, pieces = (time.perf_counter() - started) / REPEATS, 1e6 / schedule.piece_length
    chunks = pieces / schedule.chunk_pieces
    written = rows / len(sample) * pieces + hot * chunks
    return {
        "locks": 2 * chunks,
        "atomic writes": pieces / PIECES_PER_COUNT,
        "ms on hot rows": 1000 * seconds * chunks,
        "million cache lines": written * padded(trainer.model.settings.size) / 16 / 1e6,
    }
