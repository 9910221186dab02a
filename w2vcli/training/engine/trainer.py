"""Runs the training loop on all threads."""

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
# Training has diverged if the mean loss per score is above this value. Even an untrained model has
# a loss below 1 for a logistic score, and of about log(vocabulary size) for a softmax.
DIVERGED_LOSS = 50


@dataclass
class Position:
    """A position in a run. Exactly the first `piece` pieces in the epoch's order are done."""

    epoch: int = 0
    round: int = 0
    piece: int = 0
    loss: float = 0.0  # The loss and the predictions are summed over the current epoch.
    predictions: int = 0


class Trainer:
    """Hands the schedule's pieces to a worker on each thread, and adds up the workers' loss."""

    def __init__(
        self, factory: WorkerFactory, schedule: Schedule, threads: int, rounds: int = 1
    ) -> None:
        """Makes the workers. The caller will pause training about `rounds` times in an epoch."""
        self.weights = factory.weights
        self.model = self.weights.model
        self.position = Position()
        self.schedule = schedule
        self._begun = lone_counter()
        self._lock = threading.Lock()
        self._paused = threading.Event()
        self._order: tuple[int, Ints] | None = None
        # Workers stop in mid-chunk if a 16-bit value is about to overflow, which weights.py calls
        # an alarm. These are the pieces that they have claimed but not yet trained.
        self._unfinished: list[range] = []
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
        """Trains until `stop` pieces of this epoch are done, or until `should_pause` returns True.

        `should_pause` is polled on the calling thread. On return, all workers have stopped, and
        `position` is exact.

        Raises:
            W2VError: Training diverged.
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
        # Training runs on another thread, so that Ctrl-C cannot interrupt a step halfway.
        with closing(Pool(1)) as pool:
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
        """Trains until the pieces are done or the run is paused.

        After an alarm all workers stop, the weights drop a fraction bit, and the workers restart.
        """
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
                    # NCE's normaliser converges within one chunk, so a sum of the threads' changes
                    # would overshoot. The value from the latest chunk is used instead.
                    if chunk.start >= self._latest:  # A stalled thread's value is out of date.
                        self.model.normalizer, self._latest = worker.normalizer, chunk.start
            worker.merge_hot_rows()
        except BaseException:
            self._paused.set()
            raise

    def _claim(self, stop: int) -> range:
        """Claims the next chunk of pieces, or returns an empty range if the thread should stop.

        Chunks get smaller as `stop` comes near, so that all threads finish at about the same time.
        """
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
