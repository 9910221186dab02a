"""Runs the training loop on all threads. It knows nothing of files, checkpoints or ranks."""

import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from w2vcli._native.train.worker import Worker
from w2vcli.basics.arrays import Ints
from w2vcli.basics.parallel import Pool
from w2vcli.training.engine.hot_rows import plan_hot_rows
from w2vcli.training.engine.schedule import Schedule
from w2vcli.training.engine.updates import WorkerFactory
from w2vcli.training.engine.weights import diverged, lone_counter

POLL_SECONDS = 0.05
# An untrained model loses less than 1 on a score, or about log(words) on a softmax.
DIVERGED_LOSS = 50


@dataclass
class Position:
    """How far a run has come. The epoch's first `piece` pieces are done, and no others."""

    epoch: int = 0
    round: int = 0
    piece: int = 0
    loss: float = 0.0  # This is summed over the epoch so far.
    predictions: int = 0


class Trainer:
    """Hands the schedule's pieces to a worker on each thread, and adds up their loss."""

    def __init__(
        self, factory: WorkerFactory, schedule: Schedule, threads: int, rounds: int = 1
    ) -> None:
        """The caller will stop about this many times in an epoch, at the ends of its `rounds`."""
        self.weights = factory.weights
        self.model = self.weights.model
        self.position = Position()
        self.schedule = schedule
        self._begun = lone_counter()
        self._lock = threading.Lock()
        self._paused = threading.Event()
        self._order: tuple[int, Ints] | None = None
        self._unfinished: list[range] = []  # An alarm has cut these chunks short.
        self.workers: list[Worker] = []
        self._threads, self._rounds = threads, rounds
        self._factory = factory
        self._make_workers(self._factory, threads)

    def _make_workers(self, factory: WorkerFactory, threads: int) -> None:
        hot_rows = plan_hot_rows(factory, self.schedule, threads, self._rounds)
        self.workers = [factory.make(self._begun) for _ in range(threads)]
        for worker in self.workers:
            worker.copy_hot_rows(hot_rows)

    def advance(self, stop: int, should_pause: Callable[[], bool] = lambda: False) -> None:
        """Trains up to piece `stop` of this epoch, or until `should_pause` says so.

        Either way, no thread is at work on return, and `position` is exact.
        """
        epoch = self.position.epoch
        if not self._order or self._order[0] != epoch:
            self._order = epoch, self.schedule.order(epoch)
        if self.schedule.predicts_next(epoch) and not self._factory.predicts_next:
            self._factory = replace(self._factory, predicts_next=True, rates=None)
            self._make_workers(self._factory, self._threads)
        order, seed = self._order[1][:stop], self.schedule.seed(epoch)
        self._begun[0] = self._latest = self.position.piece
        self._paused = threading.Event()
        with closing(Pool(1)) as pool:  # Ctrl-C reaches this thread, and so cuts no step short.
            try:
                task = pool.submit(partial(self._train, order, seed))
                while not task.wait(POLL_SECONDS):
                    if not self._paused.is_set() and should_pause():
                        self._paused.set()
            except BaseException:
                self._paused.set()
                raise
        task.result()

    def _train(self, order: Ints, seed: int) -> None:
        """Trains until the pieces are done or the run is paused. An alarm stops all threads."""
        with closing(Pool(len(self.workers))) as pool:
            while True:
                work = [partial(self._work, worker, order, seed) for worker in self.workers]
                for task in [pool.submit(one) for one in work]:
                    task.result()
                if not self.weights.alarms[0]:
                    return
                self.weights.make_room()

    def _require_stable(self, loss: float, scores: int) -> None:
        if not loss <= DIVERGED_LOSS * scores:
            raise diverged(self.model)

    def _work(self, worker: Worker, order: Ints, seed: int) -> None:
        position, schedule = self.position, self.schedule
        try:
            worker.fetch_hot_rows()
            while chunk := self._claim(len(order)):
                alpha = schedule.alpha(position.epoch, chunk.start)
                alpha_step = schedule.alpha(position.epoch, chunk.start + 1) - alpha
                worker.normalizer = self.model.normalizer
                loss, predictions, scores = worker.train(
                    order[chunk.start : chunk.stop], chunk.start, alpha, alpha_step, seed
                )
                self._require_stable(loss, scores)
                with self._lock:
                    if rest := chunk[worker.pieces_done :]:
                        self._unfinished.append(rest)
                    position.loss += loss
                    position.predictions += predictions
                    # The normaliser settles within a chunk: adding up changes would overshoot.
                    if chunk.start >= self._latest:  # A thread that had stalled is out of date.
                        self.model.normalizer, self._latest = worker.normalizer, chunk.start
            worker.merge_hot_rows()
        except BaseException:
            self._paused.set()
            raise

    def _claim(self, stop: int) -> range:
        """Claims the next chunk of pieces. Chunks shrink at the end, so threads finish together."""
        with self._lock:
            if self.weights.alarms[0]:
                return range(0)
            if self._unfinished:
                return self._unfinished.pop()
            start = self.position.piece
            if not self._paused.is_set():
                fair_share = -((start - stop) // (2 * len(self.workers)))
                self.position.piece += min(self.schedule.cuts.chunk_pieces, fair_share)
            return range(start, self.position.piece)
