"""Trains so that the result does not depend on threads. lanes.pyx has the method."""

from contextlib import closing
from typing import Any

import numpy as np

from w2vcli._native.train.lanes import Lanes, LaneWorker
from w2vcli.basics.arrays import Floats, Ints
from w2vcli.basics.parallel import Pool
from w2vcli.config import limits
from w2vcli.training.engine.trainer import Trainer
from w2vcli.training.engine.updates import WorkerFactory

# The loss's second derivative for one score, roughly. With a third of this, SGD diverges. The
# scaled optimizer damps the strong directions, which are those that overshoot.
CURVATURE = {"sgd": 0.3, "scaled": 0.06}
MOST_WEIGHTY_OUTPUTS = 16  # Further noise words have gradients too small to count.


class LaneTrainer(Trainer):
    """Trains a fixed number of lanes on private copies of rows, and merges them at each step."""

    def _make_workers(self, factory: WorkerFactory, threads: int) -> None:
        weights, schedule = self.weights, self.schedule
        workers = [factory.make() for _ in range(min(threads, schedule.cuts.lanes))]
        length = schedule.part_length
        rows = 1 + min(workers[0].most_rows(length), sum(map(len, weights.matrices.values())))
        limits.require_memory(
            schedule.cuts.lanes * rows * weights.inputs.strides[0],
            "`reproducible`",
            "lower `size` or `negative`",
        )
        copies = [weights.zero_rows(rows) for _ in range(schedule.cuts.lanes)]
        crowding = _crowding(factory, length * schedule.cuts.lanes)
        last = (schedule.length - 1) // length
        self._lanes = Lanes(weights, copies, crowding, schedule.cuts.parts, last, factory.frozen)
        self._helpers = [LaneWorker(self._lanes, worker) for worker in workers]

    def _train(self, order: Ints, seed: int) -> None:
        """Trains the pieces in batches. A run can pause only between batches."""
        position, schedule = self.position, self.schedule
        waves = -(-schedule.cuts.chunk_pieces * len(self._helpers) // schedule.cuts.lanes)
        first = schedule.alpha(position.epoch, 0)
        step = schedule.alpha(position.epoch, 1) - first
        with closing(Pool(len(self._helpers))) as pool:
            while len(pieces := order[position.piece :][: waves * schedule.cuts.lanes]):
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
    """Estimates how far the summed updates of a step of `tokens` overshoot each row at rate 1.

    The estimate comes from the counts. A cap on the updates themselves would damp the noise words,
    on which the lanes agree, more than the targets, and so bias what is learned.
    """
    model, distributions = factory.weights.model, factory.distributions
    settings, kept = model.settings, distributions.kept
    predictions = 1 if settings.cbow else settings.context
    as_noise = distributions.as_noise() if settings.traits.noise else 0
    weighty = min(distributions.mean_outputs, MOST_WEIGHTY_OUTPUTS)
    scores: dict[str, Any] = {"inputs": kept * settings.context * weighty}
    scores["outputs"] = (kept + as_noise) * predictions
    if factory.predicts_next:  # A softmax pushes an item away about as often as it pulls it.
        scores = {"inputs": kept, "outputs": 2 * kept}
    if settings.tie:
        scores["inputs"] = scores["inputs"] + scores["outputs"]
    if settings.traits.tree:
        scores["nodes"] = distributions.by_node(kept) * predictions
    if rates := factory.rates:
        outputs, nodes = np.split(rates.outputs, [len(kept)])
        by_row = {"inputs": rates.inputs, "outputs": outputs, "nodes": nodes}
        scores = {name: scores[name] * by_row[name] for name in model.matrices()}
    by_key = np.concatenate([scores[name] for name in model.matrices()], dtype=np.float32)
    return by_key * np.float32(CURVATURE[settings.optimizer] * tokens)
