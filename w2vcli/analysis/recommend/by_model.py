"""Scores items by the model's probability that they come next."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from w2vcli._native.query.ranking import fading_means
from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.recommend.recommender import MOST_HISTORIES, Recommender
from w2vcli.analysis.top_k import SLAB_SCORES
from w2vcli.basics.arrays import Flags, Floats, row_slices
from w2vcli.basics.csr import Prefixes
from w2vcli.config import checks
from w2vcli.config.defaults import HISTORY_DECAY
from w2vcli.errors import W2VError
from w2vcli.model.vectors import Vectors

BATCH_CELLS = 1 << 22


class ByModel(Recommender):
    """Scores the model's words, given the weighted mean of the history's input vectors."""

    def __init__(self, estimates: Estimates, decay: float | None) -> None:
        """Prepares to score with the model of `estimates`.

        Args:
            estimates: The model's probabilities.
            decay: The weight of each history item relative to the item after it. None means the
                decay that the model stores. If the model stores none, the decay is 1 for a model
                with `fixed_window`, and HISTORY_DECAY for any other model.

        Raises:
            SettingsError: `decay` is not a number from 0 to 1.
        """
        usual = 1 if estimates.settings.fixed_window else HISTORY_DECAY
        decay = next(d for d in (decay, estimates.model.decay, usual) if d is not None)
        self._estimates, self._decay = estimates, checks.real("decay", decay, 0, 1)
        self._is_tree = estimates.model.outputs is None
        self.width = len(estimates.model.words)

    def scores(self, histories: Prefixes) -> Floats:
        """Returns the unnormalised log probabilities of all words, with a row for each history."""
        return self._estimates.scores_of(self._means(histories))

    def slabs(self, histories: Prefixes) -> Iterator[tuple[int, Floats]]:
        """Yields `scores` in slabs. Hierarchical softmax yields all columns as one slab."""
        means = self._means(histories)
        cells = self.width * len(means) if self._is_tree else SLAB_SCORES
        for words in row_slices(self.width, len(means), cells):
            yield words.start, self._estimates.scores_of(means, words)

    def can_answer(self, histories: Prefixes) -> Flags:
        """Marks the histories that contain at least one item that the model has trained."""
        return self._known(histories).lengths > 0

    def batch(self, count: int) -> int:
        """Returns how many histories to pass at a time, to find `count` answers for each.

        Hierarchical softmax scores all words at once, so its batches must be small. Other models
        are scored in slabs, and keep only the `count` answers of each history in memory.
        """
        held = self.width if self._is_tree else min(count, self.width)
        return max(1, min(MOST_HISTORIES, BATCH_CELLS // held))

    def _known(self, histories: Prefixes) -> Prefixes:
        histories = histories.compact()
        is_trained = self._estimates.is_trained.take(histories.members, mode="clip")
        return histories.where((histories.members < self.width) & is_trained)

    def _means(self, histories: Prefixes) -> Floats:
        inputs = self._estimates.model.inputs
        means = np.zeros((len(histories), inputs.shape[1]))
        fading_means(*self._known(histories).arrays, inputs, self._decay, means)
        return means.astype(np.float32)


def serving_vectors(estimates: Estimates, matrix: str) -> Vectors:
    """Returns vectors with which an inner-product index, such as Faiss, ranks as the model does.

    An item's "history" vector is its input vector with a 1 appended. An item's "next" vector is its
    output vector with its bias appended. The dot product of the two kinds of vector is the next
    item's log probability, plus a constant for each history. Untrained words are left out, because
    an index would rank even a row of zeros.

    Args:
        estimates: The model's probabilities.
        matrix: "history" for the vectors from which queries are made, or "next" for the vectors to
            put in the index.

    Raises:
        W2VError: The model has only hierarchical softmax, and so has no output vectors.
    """
    model = estimates.model
    is_next = matrix == "next"
    if model.outputs is None:
        raise W2VError(f"`matrix={matrix!r}`: an hs model does not rank by an inner product")
    last = estimates.shift if is_next else np.ones(len(model.words), np.float32)
    rows = np.column_stack([model.outputs if is_next else model.inputs, last])
    words, counts = model.words, model.vocabulary.counts
    if not (kept := estimates.is_trained).all():
        words, rows, counts = list(compress(words, kept)), rows[kept], counts[kept]
    if is_next:
        # Centring changes no ranking. Without it, the rows all point in much the same direction,
        # and an approximate index misses most of the best answers.
        rows -= rows.mean(axis=0, dtype=np.float64).astype(np.float32)
    return Vectors(words, rows, counts)
