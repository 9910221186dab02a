"""A whole model: its vectors, and the probabilities that it has learned."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from w2vcli.analysis import lookup
from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.analysis.links.ranking import Links
from w2vcli.analysis.queries.paraphrase import near_raw_sum, paraphrases
from w2vcli.analysis.top_k import Ranking
from w2vcli.api.objects import predictions
from w2vcli.api.objects.predictions import Prediction
from w2vcli.api.objects.word_vectors import WordVectors, require_model
from w2vcli.api.shared.arguments import (
    CORPUS_OPTIONS,
    EDGE_OPTIONS,
    WordList,
    documented,
    one_or_many,
)
from w2vcli.api.shared.given_corpus import GivenCorpus
from w2vcli.api.shared.progress import Status, status_for
from w2vcli.basics.csr import CSR
from w2vcli.basics.escapes import examples
from w2vcli.basics.parallel import matrix_threads, thread_count
from w2vcli.config import checks
from w2vcli.config.defaults import PARAPHRASE_LIMIT
from w2vcli.config.settings import Settings
from w2vcli.corpus.given import Corpus
from w2vcli.errors import SettingsError, W2VError, warn
from w2vcli.model.vectors import Vectors
from w2vcli.model.vocabulary import Word


class Estimate(NamedTuple):
    """What a model has learned about a pair of words."""

    pmi: float  # This is in natural logs, and 0 means chance.
    conditional: float  # This is the probability of the second word in a window of the first.


class Paraphrases(NamedTuple):
    """The words that best stand for several others, by two measures."""

    results: Ranking  # These are ranked by KL divergence, where lower is better.
    sum: Ranking  # These are ranked by their cosine to the sum of the vectors.


class TrainedModel(WordVectors):
    """A model from `train`, or from `load` of a .w2v file. It has all that `WordVectors` has."""

    def __init__(
        self, vectors: Vectors, summary: dict[str, Any] | None = None, need: str = "this"
    ) -> None:
        self._model, vectors = require_model(vectors, need)
        super().__init__(vectors)
        self.summary = summary or {}  # Only a model that comes straight from `train` has one.

    @property
    def settings(self) -> Settings:
        return self._model.settings

    @property
    def losses(self) -> list[float]:
        """The mean loss of each epoch."""
        return list(self._model.losses)

    @documented()
    def estimate(self, a: Word, b: Word, *, threads: int | None = None) -> Estimate:
        """Returns the model's estimates of the pair's PMI and of P(b|a), or NaN if it has none."""
        if self.unseen(a, b):
            return Estimate(math.nan, math.nan)
        with matrix_threads(threads):
            return Estimate(*self._estimates.of_pair(*self._rows(a, b)))

    @documented()
    def paraphrase(
        self,
        *words: Word,
        n: int = 10,
        limit: int = PARAPHRASE_LIMIT,
        threads: int | None = None,
        progress: bool | Status = False,
    ) -> Paraphrases:
        """Finds the `n` words whose contexts are most like those of the `words` together.

        It tries the first `limit` words, or all for 0.
        """
        if not words:
            raise TypeError("paraphrase() needs at least one word")
        rows = self._rows(*words)
        status = status_for(progress)
        for row in rows:
            if not self._estimates.seen[row]:
                raise W2VError(
                    f"{self._vectors.words[row]!r} has no contexts: the model's text lacks it"
                )
        n = checks.whole("n", n)
        first = checks.whole("limit", limit, 0) or None
        with matrix_threads(threads):
            found = paraphrases(
                self._estimates, rows, n, first, lambda share: status.update("ranking", share)
            )
            status.clear()
            return Paraphrases(found, near_raw_sum(self._vectors, rows, n, first))

    @documented()
    def predict(
        self,
        *history: Word | Iterable[Word],
        n: int = 10,
        candidates: WordList | WordVectors | None = None,
        exclude: WordList | None = None,
        case_sensitive: bool = False,
        keep_seen: bool = False,
        decay: float | None = None,
        fallback: bool = False,
        threads: int | None = None,
    ) -> Ranking:
        """Returns the `n` words likeliest to follow a history, each with its probability.

        The history starts with its oldest word. With `fallback`, one that has no known word gets
        the most frequent words.
        """
        given = [word for part in history for word in one_or_many(part)]
        words = self._histories.find(given)
        rows = self._vectors.rows_among(words)
        if not rows and not fallback:
            if not words:
                raise W2VError("the history is empty")
            rows = [self._vectors.row(words[-1])]  # This raises the error for an unknown word.
        if unknown := [word for word in dict.fromkeys(words) if word not in self._vectors.index]:
            warn(f"skipped what is not in the vocabulary: {examples(unknown)}")
        answers = candidates, exclude, case_sensitive
        predictor = self._predictor(n, decay, keep_seen, fallback, *answers)
        with matrix_threads(threads):
            return predictor.rankings(CSR(np.array([0, len(rows)]), np.array(rows, np.uint32)))[0]

    @documented(CORPUS_OPTIONS | EDGE_OPTIONS)
    def prediction_table(
        self,
        corpus: Corpus | None = None,
        *,
        n: int = 10,
        candidates: WordList | WordVectors | None = None,
        exclude: WordList | None = None,
        case_sensitive: bool = False,
        keep_seen: bool = False,
        decay: float | None = None,
        fallback: bool = False,
        blend: float | None = None,
        id: str | None = None,
        threads: int | None = None,
        progress: bool | Status = False,
        **options: Any,
    ) -> Iterator[Prediction]:
        """Yields `predict` for each sentence of a corpus, or else for every word.

        For a graph, the corpus is its edges, and the answers are each node's likeliest new links.
        The table is never in memory as a whole. `n` and `fallback` are as for `predict`.
        """
        answers = candidates, exclude, case_sensitive
        predictor = self._predictor(n, decay, keep_seen, fallback, *answers)
        if corpus is None:
            own = {"id": id, "fallback": fallback or None, "blend": blend}
            for name, value in {**own, **options}.items():
                checks.needs(name, value is not None, "corpus", corpus)
            return predictions.for_each_word(predictor, thread_count(threads), status_for(progress))
        given = GivenCorpus(corpus, options, threads, progress)
        share = None if blend is None else checks.real("blend", blend, 0, 1)
        how, for_unknown = (share, given.threads, given.status), (not fallback, not share)
        if self.settings.graph:
            if id is not None or decay is not None:
                raise SettingsError(
                    "`id` and `decay` are for sentences, and not for a graph's edges"
                )
            listed = given.edges(self._model, self._vectors)
            rows = predictions.known_rows(listed.nodes, listed.uses(), self._vectors, *for_unknown)
            return predictions.for_each_node(Links(predictor, listed, rows), *how)
        indexed = given.indexed(self._vectors, id=id)
        rows = predictions.known_rows(indexed.words, indexed.counts, self._vectors, *for_unknown)
        return predictions.for_each_sentence(predictor, indexed, rows, *how)

    def _predictor(
        self,
        n: int,
        decay: float | None,
        keep_seen: bool,
        fallback: bool,
        candidates: WordList | WordVectors | None,
        exclude: WordList | None,
        case_sensitive: bool,
    ) -> Predictor:
        allowed = np.full(len(self), candidates is None)
        if candidates is not None:
            allowed[self._vectors.rows_among(self._among(candidates, case_sensitive).words)] = True
        excluded = self._excluded(exclude)
        allowed[self._vectors.rows_among(excluded)] = False

        def allows_other(item: str) -> bool:
            return candidates is None and item not in excluded

        return Predictor(self._estimates, allowed, n, decay, keep_seen, fallback, allows_other)

    @cached_property
    def _estimates(self) -> Estimates:
        return Estimates(self._model)

    @cached_property
    def _histories(self) -> lookup.Histories:
        return lookup.Histories(self._vectors)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_histories"}

    def _rows(self, *words: Word) -> list[int]:
        return [self._vectors.row(lookup.find_word(self._vectors, word)) for word in words]
