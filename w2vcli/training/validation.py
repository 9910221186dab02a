"""Computes the loss on held-out text.

Every epoch is scored on the same windows and the same noise words, so the losses are comparable.
"""

from dataclasses import replace

import numpy as np

from w2vcli.basics.arrays import Ints
from w2vcli.basics.parallel import ordered_map
from w2vcli.corpus.cache import IdCache
from w2vcli.training.engine.schedule import Cuts
from w2vcli.training.engine.updates import WorkerFactory

# The sample is this share of an epoch's tokens, within these bounds.
SHARE = 0.01
FEWEST_TOKENS = 5_000
MOST_TOKENS = 1_000_000
PIECE_LENGTH = 64
PARTS = 16  # The sample is divided into this many tasks for the threads.
ALL_ROWS = 2**32  # As a number of frozen rows, this freezes every row.


class Validator:
    """Scores a fixed sample of the held-out text with the training kernel, at learning rate 0."""

    def __init__(self, training: WorkerFactory, cache: IdCache, threads: int) -> None:
        """`training` is the factory of the run's own workers, and `cache` has the held-out text."""
        self._threads = threads
        tokens, cuts = training.cache.length, Cuts(PIECE_LENGTH, 1)
        if training.weights.model.settings.traits.compares_texts:
            cuts = training.cuts  # The loss depends on the size of a batch, which is one piece.
        self._factory = replace(training, cache=cache, cuts=cuts, frozen=(ALL_ROWS, ALL_ROWS))
        pieces = -(-cache.length // cuts.piece_length)
        wanted = int(min(max(SHARE * tokens, FEWEST_TOKENS), MOST_TOKENS)) // cuts.piece_length
        wanted = max(wanted, PARTS)
        spread = np.linspace(0, pieces, min(wanted, pieces), endpoint=False).astype(np.int64)
        self._parts = np.array_split(spread, min(PARTS, len(spread)))

    def loss(self, predicts_next: bool = False) -> float | None:
        """Returns the mean loss per prediction, or None if the sample has nothing to predict.

        With `predicts_next`, the loss is that of next-item prediction, as in `next_epochs`.
        """
        self._factory = replace(self._factory, predicts_next=predicts_next)
        losses, predictions = zip(
            *ordered_map(self._score, self._parts, self._threads), strict=True
        )
        return sum(losses) / sum(predictions) if any(predictions) else None

    def _score(self, pieces: Ints) -> tuple[float, int]:
        worker = self._factory.make()
        worker.ignore_alarms()
        worker.normalizer = self._factory.weights.model.normalizer
        return worker.train(pieces, 0, 0, 0, 0)[:2]
