"""Runs the training loop on all threads. It knows nothing of files, checkpoints or ranks."""

import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from w2vcli._native.apply import Worker
from w2vcli._native.kernel import Kernel
from w2vcli._native.pieces import PieceReader
from w2vcli._native.plan import Planner
from w2vcli.arrays import Floats, Ints, row_blocks
from w2vcli.corpus.cache import IdCache
from w2vcli.errors import W2VError
from w2vcli.model import Model
from w2vcli.parallel import Pool, ordered_map
from w2vcli.settings import Settings
from w2vcli.training.hot_rows import HotRows, count_hot_rows
from w2vcli.training.schedule import Schedule
from w2vcli.training.tables import Tables

POLL_SECONDS = 0.05
# An untrained model loses less than 1 on a score, or about log(words) on a softmax.
DIVERGED_LOSS = 50
EXPLODED_VALUE = 1e6
# A batch's lists fit in the first-level cache, and so do its copies of frozen rows.
_BATCH_ROWS, _FROZEN_BATCH_ROWS = 1024, 64


@dataclass
class Position:
    """How far a run has come. The epoch's first `piece` pieces are done, and no others."""

    epoch: int = 0
    round: int = 0
    piece: int = 0
    loss: float = 0.0  # This is summed over the epoch so far.
    predictions: int = 0


class Trainer:
    def __init__(
        self,
        model: Model,
        tables: Tables,
        cache: IdCache,
        kernel: Kernel,
        threads: int,
        frozen: tuple[int, int] = (0, 0),
        rank: int = 0,
        schedule: Schedule | None = None,
    ) -> None:
        """`frozen` says how many of the first input rows and output rows must not change."""
        self.model = model
        self.position = Position()
        self.schedule = schedule or Schedule(
            model.settings, cache.length, tables.mean_outputs, rank
        )
        batch_rows = _FROZEN_BATCH_ROWS if frozen[0] else _BATCH_ROWS
        planners = [
            Planner(
                model.settings,
                tables,
                piece_reader(cache, self.schedule.part_length, model.settings, tables),
                batch_rows,
            )
            for _ in range(threads)
        ]
        self._begun = np.zeros(32, np.int64)[16:17]  # It has a cache line to itself.
        self._lock = threading.Lock()
        self._paused = threading.Event()
        self._order: tuple[int, Ints] | None = None
        self.workers: list[Worker] = []
        self._make_workers(planners, kernel, tables, frozen)

    def _make_workers(
        self, planners: list[Planner], kernel: Kernel, tables: Tables, frozen: tuple[int, int]
    ) -> None:
        model, threads = self.model, len(planners)
        tokens = self.schedule.length * model.settings.epochs
        hot = count_hot_rows(tables.kept, tokens / threads) if threads > 1 and not frozen[1] else {}
        self.workers = [
            Worker(
                planner,
                kernel,
                model,
                tables.noise_offsets,
                HotRows(model, hot),
                self._begun,
                *frozen,
            )
            for planner in planners
        ]

    def advance(self, stop: int, should_pause: Callable[[], bool] = lambda: False) -> None:
        """Trains up to piece `stop` of this epoch, or until `should_pause` says so.

        Either way, no thread is at work on return, and `position` is exact.
        """
        epoch = self.position.epoch
        if not self._order or self._order[0] != epoch:
            self._order = epoch, self.schedule.order(epoch)
        order, seed = self._order[1][:stop], self.schedule.seed(epoch)
        self._begun[0] = self._latest = self.position.piece
        self._paused = paused = threading.Event()
        work = self._tasks(order, seed)
        with closing(Pool(len(work))) as pool:
            try:
                tasks = list(map(pool.submit, work))
                for task in tasks:
                    while not task.wait(POLL_SECONDS):
                        if not paused.is_set() and should_pause():
                            paused.set()
            except BaseException:
                paused.set()
                raise
        for task in tasks:
            task.result()

    def _tasks(self, order: Ints, seed: int) -> list[Callable[[], None]]:
        return [partial(self._work, worker, order, seed) for worker in self.workers]

    def _require_stable(self, loss: float, scores: int) -> None:
        if not loss <= DIVERGED_LOSS * scores:
            raise diverged(self.model)

    def _work(self, worker: Worker, order: Ints, seed: int) -> None:
        position, schedule = self.position, self.schedule
        try:
            while chunk := self._claim(len(order)):
                alpha = schedule.alpha(position.epoch, chunk.start)
                alpha_step = schedule.alpha(position.epoch, chunk.start + 1) - alpha
                worker.normalizer = self.model.normalizer
                worker.hot_rows.fetch()
                loss, predictions, scores = worker.train(
                    order[chunk.start : chunk.stop], chunk.start, alpha, alpha_step, seed
                )
                self._require_stable(loss, scores)
                with self._lock:
                    worker.hot_rows.contribute(1 / len(self.workers))
                    position.loss += loss
                    position.predictions += predictions
                    # The normaliser settles within a chunk: adding up changes would overshoot.
                    if chunk.start >= self._latest:  # A thread that had stalled is out of date.
                        self.model.normalizer, self._latest = worker.normalizer, chunk.start
        except BaseException:
            self._paused.set()
            raise

    def _claim(self, stop: int) -> range:
        """Claims the next chunk of pieces. Chunks shrink at the end, so threads finish together."""
        with self._lock:
            start = self.position.piece
            if not self._paused.is_set():
                fair_share = -((start - stop) // (2 * len(self.workers)))
                self.position.piece += min(self.schedule.chunk_pieces, fair_share)
            return range(start, self.position.piece)


def piece_reader(cache: IdCache, length: int, settings: Settings, tables: Tables) -> PieceReader:
    return PieceReader(cache.descriptor, cache.length, length, settings.window, tables.keep)


def diverged(model: Model) -> W2VError:
    alpha = model.settings.alpha
    return W2VError(
        f"training diverged at `alpha={alpha:g}`; try a lower rate, such as "
        f"`alpha={min(alpha / 2, 0.025):g}`"
    )


def require_sound(model: Model, threads: int = 1) -> None:
    """Catches what the loss cannot: rows that blew up in their last update."""

    def is_sound(rows: Floats) -> bool:
        return bool(rows.max() < EXPLODED_VALUE and rows.min() > -EXPLODED_VALUE)

    blocks = (m[rows] for m in model.matrices().values() for rows in row_blocks(*m.shape))
    if not all(ordered_map(is_sound, blocks, threads)):
        raise diverged(model)
