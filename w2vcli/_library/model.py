"""A whole model: its vectors, and the probabilities that it has learned."""

import dataclasses
import math
from functools import cached_property
from typing import Any, NamedTuple

from w2vcli import _checks
from w2vcli._library.status import Status, status_for
from w2vcli._library.threads import matrix_threads
from w2vcli._library.vectors import WordVectors
from w2vcli._library.word_lists import Word
from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.neighbors import Ranking
from w2vcli.analysis.paraphrase import near_raw_sum, paraphrases
from w2vcli.errors import W2VError
from w2vcli.formats import save
from w2vcli.model import Model
from w2vcli.settings import PARAPHRASE_LIMIT, Settings


class Estimate(NamedTuple):
    pmi: float  # in natural logs; 0 is chance
    conditional: float  # of the second word, in a training window of the first


class Paraphrases(NamedTuple):
    results: Ranking  # by KL divergence: lower is better
    sum: Ranking  # by cosine to the sum of the vectors


class TrainedModel(WordVectors):
    """Made by `train`, or by `load` from a .w2v file. It answers all that vectors do."""

    def __init__(self, model: Model, name: str, summary: dict[str, Any] | None = None) -> None:
        super().__init__(model.vectors(), name, model.reading)
        self._model = model
        self.summary = summary or {}  # of the run that has just made it

    @property
    def settings(self) -> Settings:
        return self._model.settings

    @property
    def losses(self) -> list[float]:
        """The mean loss of each epoch."""
        return list(self._model.losses)

    def estimate(self, a: Word, b: Word, *, threads: int | None = None) -> Estimate:
        """The model's own estimates of the pair's PMI, and of P(b|a); NaN if it has none."""
        if self.unseen(a, b):
            return Estimate(math.nan, math.nan)
        with matrix_threads(threads):
            return Estimate(*self._estimates.of_pair(*self._rows(a, b)))

    def paraphrase(
        self,
        *words: Word,
        n: int = 10,
        limit: int = PARAPHRASE_LIMIT,
        threads: int | None = None,
        progress: bool | Status = False,
    ) -> Paraphrases:
        """Single words with the contexts of these together, among the first `limit`; 0 for all."""
        if not words:
            raise TypeError("paraphrase() needs at least one word")
        rows, status = self._rows(*words), status_for(progress)
        for row in rows:
            if not self._estimates.seen[row]:
                raise W2VError(f"{self.words[row]!r} has no contexts: the model's text lacks it")
        n, first = _checks.whole("n", n), _checks.whole("limit", limit, 0) or None
        with matrix_threads(threads):
            found = paraphrases(
                self._estimates, rows, n, first, lambda share: status.update("ranking", share)
            )
            status.clear()
            return Paraphrases(found, near_raw_sum(self._vectors, rows, n, first))

    @cached_property
    def _estimates(self) -> Estimates:
        return Estimates(self._model)

    def _rows(self, *words: Word) -> list[int]:
        return [self._vectors.row(self._spelling(word)) for word in words]

    def _write(self, output: save.Output) -> None:
        save.save_model(output, dataclasses.replace(self._model, checkpoint=None))
