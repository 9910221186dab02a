"""Trains so that the result does not depend on the number of threads.

Training proceeds in *steps*. A step has a fixed number of *lanes*, and each lane trains a few
tokens on its own copies of the rows. At the end of the step, the lanes' changes are added to the
model in a fixed order. `_native/train/lanes.pyx` implements the steps.
"""

from contextlib import closing
from typing import Any

import numpy as np

from w2vcli._native.train.lanes import Lanes, LaneWorker
from w2vcli.basics.arrays import Floats, Ints
from w2vcli.basics.parallel import Pool
from w2vcli.config import limits
from w2vcli.training.engine.trainer import Trainer
from w2vcli.training.engine.updates import WorkerFactory

# This is a rough value for the second derivative of the loss of one score. A higher value damps the
# sum of the lanes' changes more. SGD diverges with a value of 0.1. The scaled optimizer needs less
# damping, because it already lowers the learning rate in the strong directions, which are the
# directions that overshoot.
CURVATURE = {"sgd": 0.3, "scaled": 0.06}
# The estimate of overshoot counts at most this many outputs of a prediction. With more noise words,
# the gradients of the others are too small to matter.
MOST_WEIGHTY_OUTPUTS = 16


class LaneTrainer(Trainer):
    """A `Trainer` for reproducible runs, whose threads take turns at training the lanes."""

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
    """Estimates how far each row's summed updates in one step overshoot, at a learning rate of 1.

    `tokens` is the number of tokens in a step. The result has the rows of all matrices, end to end.

    The estimate comes from the word counts, and not from the size of the updates. The updates from
    noise words point in the same direction in all lanes, so they make the largest sums. Clipping
    large sums would therefore weaken noise words more than targets, and would bias the model.
    """
    model, distributions = factory.weights.model, factory.distributions
    settings, kept = model.settings, distributions.kept
    predictions = 1 if settings.cbow else settings.context
    as_noise = distributions.as_noise() if settings.traits.noise else 0
    weighty = min(distributions.mean_outputs, MOST_WEIGHTY_OUTPUTS)
    scores: dict[str, Any] = {"inputs": kept * settings.context * weighty}
    scores["outputs"] = (kept + as_noise) * predictions
    # In a softmax, an item gets about as much negative gradient as positive gradient.
    if factory.predicts_next:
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
