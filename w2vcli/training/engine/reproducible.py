"""Trains so that the result does not depend on threads. `_native/lanes.pyx` has the method."""

from contextlib import closing
from typing import Any

import numpy as np

from w2vcli._native.train.lanes import Lanes, LaneWorker
from w2vcli.basics.arrays import Floats, Ints
from w2vcli.basics.parallel import Pool
from w2vcli.config import limits
from w2vcli.training.engine.trainer import Trainer
from w2vcli.training.engine.workers import WorkerFactory

# About how much of a row's error one score corrects, at a rate of 1. Runs diverge below 0.1.
CURVATURE = 0.3
MOST_WEIGHTY_OUTPUTS = 16  # Among more noise words, most are too far off to matter.


class LaneTrainer(Trainer):
    def _make_workers(self, factory: WorkerFactory, threads: int) -> None:
        weights, schedule = self.weights, self.schedule
        workers = [factory.make() for _ in range(min(threads, schedule.lanes))]
        length = schedule.part_length
        rows = 1 + min(workers[0].most_rows(length), sum(map(len, weights.matrices.values())))
        limits.require_memory(
            schedule.lanes * rows * weights.inputs.strides[0],
            "`reproducible`",
            "lower `size` or `negative`",
        )
        copies = [weights.zero_rows(rows) for _ in range(schedule.lanes)]
        crowding = _crowding(factory, length * schedule.lanes)
        last = (schedule.length - 1) // length
        self._lanes = Lanes(weights, copies, crowding, schedule.parts, last, factory.frozen)
        self._helpers = [LaneWorker(self._lanes, worker) for worker in workers]

    def _train(self, order: Ints, seed: int) -> None:
        """Trains the pieces in batches. A run can pause only between batches."""
        position, schedule = self.position, self.schedule
        waves = -(-schedule.chunk_pieces * len(self._helpers) // schedule.lanes)
        first = schedule.alpha(position.epoch, 0)
        step = schedule.alpha(position.epoch, 1) - first
        with closing(Pool(len(self._helpers))) as pool:
            while len(pieces := order[position.piece :][: waves * schedule.lanes]):
                self._lanes.assign(pieces, position.piece, first, step, seed, position.loss)
                while self._lanes.go_on():
                    for task in [pool.submit(helper.help) for helper in self._helpers]:
                        task.result()
                    self.weights.make_room()
                loss, self.model.normalizer, predictions, scores = self._lanes.result()
                self._require_stable(loss - position.loss, scores)
                position.loss, position.piece = loss, position.piece + len(pieces)
                position.predictions += predictions
                if self._paused.is_set():
                    return


def _crowding(factory: WorkerFactory, tokens: int) -> Floats:
    """Returns how many times over a step of `tokens` corrects each row's error, at a rate of 1.

    This follows from the counts. A cap that looked at the changes themselves would damp the noise
    words, on which lanes agree, more than the targets. That would shift what is learned.
    """
    model, tables = factory.weights.model, factory.tables
    settings, kept = model.settings, tables.kept
    context = settings.window * 2 if settings.fixed_window else settings.window + 1
    predictions = 1 if settings.cbow else context
    as_noise = kept.sum() * np.exp(-tables.noise_offsets) if settings.uses_noise else 0
    scores: dict[str, Any] = {}
    scores["inputs"] = kept * context * min(tables.mean_outputs, MOST_WEIGHTY_OUTPUTS)
    scores["outputs"] = (kept + as_noise) * predictions
    if factory.predicts_next:  # A softmax pushes an item away about as often as it pulls it.
        scores = {"inputs": kept, "outputs": 2 * kept}
    if settings.tie:
        scores["inputs"] = scores["inputs"] + scores["outputs"]
    if settings.uses_tree:
        on_path = np.repeat(kept, np.diff(tables.path_starts))
        scores["nodes"] = np.bincount(tables.paths >> 1, on_path) * predictions
    by_key = np.concatenate([scores[name] for name in model.matrices()], dtype=np.float32)
    return by_key * np.float32(CURVATURE * tokens)
