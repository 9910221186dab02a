"""Computes the loss on held-out text. Every epoch meets the same windows and the same noise."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from w2vcli._native.train.kernel import Kernel
from w2vcli.basics.arrays import Ints
from w2vcli.basics.parallel import ordered_map
from w2vcli.corpus.cache import IdCache
from w2vcli.corpus.counting import CountedCorpus
from w2vcli.corpus.sources.files import AnySource
from w2vcli.errors import W2VError
from w2vcli.training.engine.distributions import Tables
from w2vcli.training.engine.weights import Weights
from w2vcli.training.engine.workers import WorkerFactory
from w2vcli.training.job import Job

# The sample is this share of an epoch's tokens, within these bounds.
SHARE = 0.01
FEWEST_TOKENS = 5_000
MOST_TOKENS = 1_000_000
PIECE_LENGTH = 64
PARTS = 16
ALL_ROWS = 2**32  # All rows are frozen.


def read(job: Job, sources: Sequence[AnySource], words: list[str], cache: IdCache) -> None:
    whole = replace(job.reading, hold_out_last=False, before=None)
    corpus = CountedCorpus(sources, whole, job.threads, cache)
    if not corpus.counts.counts_of(words).any():
        raise W2VError(
            f"`validate`: {sources[0].name} has none of the model's words; it is read with the "
            "options of the corpus"
        )
    corpus.renumber(words)


class Validator:
    def __init__(
        self,
        weights: Weights,
        tables: Tables,
        kernel: Kernel,
        cache: IdCache,
        tokens: int,
        threads: int,
    ) -> None:
        """`tokens` is the length of an epoch of training."""
        self._model = weights.model
        self._threads = threads
        self._factory = WorkerFactory(
            weights, tables, kernel, cache, PIECE_LENGTH, frozen=(ALL_ROWS, ALL_ROWS)
        )
        pieces = -(-cache.length // PIECE_LENGTH)
        wanted = int(min(max(SHARE * tokens, FEWEST_TOKENS), MOST_TOKENS)) // PIECE_LENGTH
        spread = np.linspace(0, pieces, min(wanted, pieces), endpoint=False).astype(np.int64)
        self._parts = np.array_split(spread, min(PARTS, len(spread)))

    def loss(self, predicts_next: bool = False) -> float | None:
        self._factory.predicts_next = predicts_next
        losses, predictions = zip(
            *ordered_map(self._score, self._parts, self._threads), strict=True
        )
        return sum(losses) / sum(predictions) if any(predictions) else None

    def _score(self, pieces: Ints) -> tuple[float, int]:
        worker = self._factory.make()
        worker.ignore_alarms()
        worker.normalizer = self._model.normalizer
        return worker.train(pieces, 0, 0, 0, 0)[:2]
