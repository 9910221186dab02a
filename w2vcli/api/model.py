"""A whole model: its vectors, and the probabilities that it has learned."""

import dataclasses
import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from w2vcli import checks
from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.analysis.neighbors import Ranking
from w2vcli.analysis.paraphrase import near_raw_sum, paraphrases
from w2vcli.api import arguments, predicting
from w2vcli.api.arguments import Unpack
from w2vcli.api.corpora import asked, reading_from
from w2vcli.api.predicting import Prediction
from w2vcli.api.progress import Status, status_for
from w2vcli.api.threads import matrix_threads, thread_count
from w2vcli.api.vectors import WordVectors
from w2vcli.api.word_lists import Word, WordList, examples
from w2vcli.corpus.indexed import NumberedCorpus
from w2vcli.corpus.kinds import Corpus, sources_of
from w2vcli.csr import Lists
from w2vcli.errors import W2VError, warn
from w2vcli.formats import save
from w2vcli.model import Model
from w2vcli.settings import HISTORY_DECAY, PARAPHRASE_LIMIT, ReadingKeywords, Settings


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
        n, first = checks.whole("n", n), checks.whole("limit", limit, 0) or None
        with matrix_threads(threads):
            found = paraphrases(
                self._estimates, rows, n, first, lambda share: status.update("ranking", share)
            )
            status.clear()
            return Paraphrases(found, near_raw_sum(self._vectors, rows, n, first))

    def predict(
        self,
        *history: Word | Iterable[Word],
        n: int = 10,
        candidates: WordList | WordVectors | None = None,
        case_sensitive: bool = False,
        keep_seen: bool = False,
        decay: float | None = None,
        threads: int | None = None,
    ) -> Ranking:
        """The `n` words likeliest to come next, with their probabilities. Oldest first."""
        parts = ([p] if isinstance(p, str) or not isinstance(p, Iterable) else p for p in history)
        if not (words := [self._spelling(word) for part in parts for word in part]):
            raise W2VError("the history is empty")
        rows = self._vectors.rows_among(words) or [self._vectors.row(words[-1])]
        if unknown := [word for word in dict.fromkeys(words) if word not in self.index]:
            warn(f"skipped what is not in the vocabulary: {examples(unknown)}")
        predictor = self._predictor(n, decay, keep_seen, candidates, case_sensitive)
        with matrix_threads(threads):
            return predictor.rankings(Lists(np.array([0, len(rows)]), np.array(rows, np.uint32)))[0]

    @arguments.listing(ReadingKeywords)
    def prediction_table(
        self,
        corpus: Corpus | None = None,
        *,
        n: int = 10,
        candidates: WordList | WordVectors | None = None,
        case_sensitive: bool = False,
        keep_seen: bool = False,
        decay: float | None = None,
        id: str | None = None,
        threads: int | None = None,
        progress: bool | Status = False,
        **options: Unpack[ReadingKeywords],
    ) -> Iterator[Prediction]:
        """`predict` for each sentence of a corpus, or else for every word; in bounded memory."""
        arguments.refuse_unknown(self.prediction_table, options)
        predictor = self._predictor(n, decay, keep_seen, candidates, case_sensitive)
        threads, status = thread_count(threads), status_for(progress)
        if corpus is None:
            return predicting.for_each_word(predictor, threads, status)
        sources = sources_of(corpus, asked(options))
        reading = reading_from({**options, "id": id, "by_record": True}, self._reading, sources)
        numbered = NumberedCorpus(sources, reading, threads, status.reading)
        rows = predicting.known_rows(numbered, self.index)
        return predicting.for_each_sentence(predictor, numbered, rows, threads, status)

    def _predictor(
        self,
        n: int,
        decay: float | None,
        keep_seen: bool,
        candidates: WordList | WordVectors | None = None,
        case_sensitive: bool = False,
    ) -> Predictor:
        allowed = np.full(len(self), candidates is None)
        if candidates is not None:
            allowed[self._vectors.rows_among(self._among(candidates, case_sensitive).words)] = True
        if decay is None:
            decay = 1 if self.settings.fixed_window else HISTORY_DECAY
        n, decay = checks.whole("n", n), checks.real("decay", decay, 0, 1)
        return Predictor(self._estimates, n, decay, allowed, checks.flag("keep_seen", keep_seen))

    @cached_property
    def _estimates(self) -> Estimates:
        return Estimates(self._model)

    def _rows(self, *words: Word) -> list[int]:
        return [self._vectors.row(self._spelling(word)) for word in words]

    def _write(self, output: save.Output) -> None:
        save.save_model(output, dataclasses.replace(self._model, checkpoint=None))
