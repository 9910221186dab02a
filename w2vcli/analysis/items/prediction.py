"""Ranks the words that a model expects after a history."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from w2vcli._native.query.ranking import fading_means
from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.estimates import Estimates, log_sum_exp
from w2vcli.analysis.top_k import SLAB_SCORES, Ranking, TopK, as_rankings
from w2vcli.basics.arrays import Flags, Floats, Ids, row_slices
from w2vcli.basics.csr import CSR, Prefixes
from w2vcli.config import checks
from w2vcli.config.defaults import HISTORY_DECAY
from w2vcli.errors import W2VError
from w2vcli.model.vectors import Vectors

MOST_HISTORIES = 384  # A smaller batch would make the matrix product inefficient.
BATCH_CELLS = 1 << 22


class Predictor:
    """Finds the `n` likeliest of the `allowed` words to follow each history."""

    def __init__(
        self,
        estimates: Estimates,
        allowed: Flags,
        n: int,
        decay: float | None,
        keep_seen: bool,
        fallback: bool = False,
        allows_other: Callable[[str], bool] = lambda item: True,
    ) -> None:
        """With `fallback`, a history with no known item gets the most frequent items.

        A blend also answers with items that the model lacks, and `allows_other` says with which.
        """
        usual = 1 if estimates.settings.fixed_window else HISTORY_DECAY
        decay = next(d for d in (decay, estimates.model.decay, usual) if d is not None)
        self.estimates, self.allowed, self.allows_other = estimates, allowed, allows_other
        self.count, self.decay = checks.whole("n", n), checks.real("decay", decay, 0, 1)
        self.keep_seen = checks.flag("keep_seen", keep_seen)
        self.fallback = checks.flag("fallback", fallback)

    @property
    def batch(self) -> int:
        """How many histories to pass at a time. With hs, all words must be scored at once."""
        words = len(self.allowed)
        width = words if self.estimates.model.outputs is None else min(self.count, words)
        return max(1, min(MOST_HISTORIES, BATCH_CELLS // width))

    def best(self, histories: Prefixes) -> tuple[Ids, Floats]:
        """Returns each history's best rows and their probabilities."""
        barred = Prefixes.empty(len(histories)) if self.keep_seen else histories
        top_k = TopK(barred, self.allowed, self.count)
        log_total = np.full(len(histories), -np.inf)
        for first, scores in self._slabs(self._means(histories)):
            top_k.add(self._across_sides(scores, first, histories), first)
            top = scores.max(axis=1)
            scores -= top[:, None]
            total = np.exp(scores, out=scores) @ np.ones(scores.shape[1], np.float32)
            log_total = np.logaddexp(log_total, top + np.log(total, dtype=np.float64))
        rows, scores = top_k.ranked()
        probabilities = np.exp(scores - log_total[:, None]).astype(np.float32)
        is_empty = histories.lengths == 0
        rows[is_empty] = UNKNOWN
        if self.fallback and is_empty.any():
            rows[is_empty], probabilities[is_empty] = self._most_frequent
        return rows, probabilities

    def log_probabilities(self, histories: Prefixes) -> Floats:
        """Returns each word's log probability after each history. An empty one says nothing."""
        scores = self.estimates.scores_of(self._means(histories))
        scores[histories.lengths == 0] = 0
        scores -= log_sum_exp(scores)[:, None]
        return scores

    def _means(self, histories: Prefixes) -> Floats:
        inputs = self.estimates.model.inputs
        means = np.zeros((len(histories), inputs.shape[1]))
        fading_means(*histories.arrays, inputs, self.decay, means)
        return means.astype(np.float32)

    def _across_sides(self, scores: Floats, first: int, histories: Prefixes) -> Floats:
        """In a bipartite graph, rules out the side of each history's last node."""
        if not (self.estimates.model.sides and len(histories.members)):
            return scores
        sides = self.estimates.on_second_side
        asked = sides[histories.members[histories.stops - 1], None]
        is_across = asked != sides[first : first + scores.shape[1]]
        return np.where(is_across, scores, np.float32(-np.inf))

    @cached_property
    def _most_frequent(self) -> tuple[Ids, Floats]:
        """The most frequent of the allowed words, and their shares of all tokens."""
        counts = self.estimates.model.vocabulary.counts
        shares = (counts / counts.sum()).astype(np.float32)
        return TopK(Prefixes.empty(1), self.allowed, self.count).add(shares[None]).ranked()

    def rankings(self, histories: CSR) -> list[Ranking]:
        return as_rankings(self.estimates.model.words, *self.best(Prefixes.of(histories)))

    def _slabs(self, inputs: Floats) -> Iterator[tuple[int, Floats]]:
        if self.estimates.model.outputs is None:
            yield 0, self.estimates.scores_of(inputs)
            return
        for words in row_slices(len(self.allowed), len(inputs), SLAB_SCORES):
            yield words.start, self.estimates.scores_of(inputs, words)


def serving_vectors(estimates: Estimates, matrix: str) -> Vectors:
    """Returns the `history` or `next` vectors for an inner-product index.

    They have one extra column, which makes history · next the log probability plus a constant.
    """
    model = estimates.model
    is_next = matrix == "next"
    if model.outputs is None:
        raise W2VError(f"`matrix={matrix!r}`: an hs model does not rank by an inner product")
    last = estimates.shift if is_next else np.ones(len(model.words), np.float32)
    rows = np.column_stack([model.outputs if is_next else model.inputs, last])
    if is_next:
        # This changes no ranking. An index finds few answers among rows that all point one way.
        rows -= rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    return Vectors(model.words, rows, model.vocabulary.counts)
