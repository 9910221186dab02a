"""Trains character n-grams, or items' features, between rounds.

In fastText, a word's vector is the mean of its own row and its n-grams' rows. Here the n-grams have
no rows during training. The model stores one vector for each word, and the kernel trains that
vector as it does without subwords. Between rounds, each word's change is passed on to the words
that share its n-grams. This step is called *composing*. An item's features take the place of a
word's n-grams. "Subwords and features" in docs/methods.md explains the method.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from w2vcli._native.train.merge import take_changes
from w2vcli._native.train.sparse import capped_sums, compose
from w2vcli.basics.arrays import Floats, row_slices
from w2vcli.basics.parallel import for_each
from w2vcli.config.settings import Settings
from w2vcli.model.model import Model, padded, zero_matrix
from w2vcli.model.subwords.groups import Groups
from w2vcli.training.engine.contrastive import word_weights

# The number of tokens between two compositions is this factor times the total number of n-grams in
# the vocabulary's words. Composing less often would cost accuracy, and more often would only cost
# time.
TOKENS_PER_NGRAM = {"sgd": 0.5, "scaled": 1}
LEAST_WORK = 200_000  # With fewer n-grams than this, starting the threads takes most of the time.
FEWEST_IN_A_RUN = 20
MOST_IN_AN_EPOCH = 200
PART = 1 << 15  # A thread adds up this many rows at a time.


def compositions_per_epoch(layout: Groups, tokens: float, settings: Settings) -> int:
    """Returns how often to compose in an epoch that trains on this many tokens."""
    between = TOKENS_PER_NGRAM[settings.optimizer] * max(int(layout.lengths.sum()), LEAST_WORK)
    fewest = math.ceil(FEWEST_IN_A_RUN / settings.all_epochs)
    return min(max(round(tokens / between), fewest), MOST_IN_AN_EPOCH)


class Composer:
    """Passes each word's change on to the words that share its n-grams."""

    def __init__(self, model: Model, layout: Groups, threads: int, frozen: dict[str, int]) -> None:
        """Computes the weights of the words and the n-grams, and allocates the buffers.

        Args:
            model: The model whose float32 matrices are composed in place.
            layout: Which words share which n-grams or features.
            threads: The number of threads that compose.
            frozen: The name of each matrix to compose, and how many of its first rows are frozen.
        """
        self._model = model
        self.heights = dict.fromkeys(frozen, len(model.words))
        self._matrices = [model.matrices()[name] for name in frozen]
        self._threads = threads
        self._layout = layout

        words = len(layout.rows)
        weights, own = layout.weights()
        by_owner = np.bincount(layout.owners, weights, words).astype(np.float32)
        self._own = np.asarray(own, np.float32) + by_owner[:words]
        self._weights = by_owner[words:]
        totals = layout.groups_of_words.add_rows(self._weights[:, None], self._own[:, None].copy())
        steps = layout.step / totals[:, 0]
        # With the contrastive objective, a rare word's row is longer than a frequent word's row, so
        # that the rare word counts for more in a text (see `word_weights`). Changes are divided by
        # the row's initial length, so that words share only changes of direction.
        self._lengths = None
        if model.settings.traits.compares_texts:
            self._lengths = word_weights(model.vocabulary.counts)[layout.rows, None]
            steps *= self._lengths[:, 0]
        self._shares = [np.where(layout.rows < rows, 0, steps) for rows in frozen.values()]

        # The extra column holds each change's squared length, which the capped sum needs.
        width = padded(model.settings.size + 1)
        self._changes = zero_matrix(words, width)
        self._sums = zero_matrix(len(self._weights), width)

    def start(self) -> None:
        """Records the vectors from which changes are measured, unless a checkpoint has them."""
        if self._model.composed is None:
            self._model.composed = np.concatenate(self._matrices)
        self._bases = np.split(self._model.composed, len(self._matrices))

    def restart(self) -> None:
        """Measures further changes from the current vectors, as is needed after a rotation."""
        for base, matrix in zip(self._bases, self._matrices, strict=True):
            base[:] = matrix

    def compose(self, unit: float = 0) -> None:
        """Passes the changes on, and rounds the vectors to multiples of `unit` unless that is 0.

        Composing again, with no training in between, changes nothing. No step writes a row that
        another thread reads, so the result does not depend on the number of threads.
        """
        layout = self._layout
        for matrix, base, shares in zip(self._matrices, self._bases, self._shares, strict=True):
            take = partial(self._take_changes, matrix, base)
            move = partial(self._move_words, matrix, base, shares, unit)
            self._on_threads(take, row_slices(len(layout.rows), 8, PART))
            self._on_threads(self._sum_changes, layout.words_of_groups.parts(PART))
            self._on_threads(move, layout.groups_of_words.parts(PART))

    @property
    def nbytes(self) -> int:
        """The size in bytes of the buffers that can be freed after training."""
        return self._changes.nbytes + self._sums.nbytes

    def _on_threads(self, step: Callable[[slice], None], parts: Iterable[slice]) -> None:
        for_each(step, parts, self._threads)

    def _take_changes(self, matrix: Floats, base: Floats, words: slice) -> None:
        changes = self._changes[words]
        take_changes(matrix, base, self._layout.rows[words], changes)
        if self._lengths is not None:
            changes /= self._lengths[words]
            changes[:, self._model.settings.size] /= self._lengths[words, 0]

    def _sum_changes(self, groups: slice) -> None:
        lists, size = self._layout.words_of_groups[groups], self._model.settings.size
        capped_sums(*lists.arrays, self._changes, self._weights[groups], self._sums[groups], size)

    def _move_words(
        self, matrix: Floats, base: Floats, shares: Floats, unit: float, words: slice
    ) -> None:
        lists, rows = self._layout.groups_of_words[words], self._layout.rows[words]
        own = self._changes[words], self._own[words], shares[words]
        compose(*lists.arrays, self._sums, *own, rows, matrix, base, unit)
