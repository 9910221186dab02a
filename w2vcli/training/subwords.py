"""Trains n-grams between rounds. docs/subwords.md has the method.

A word is a mean of its own row and its n-grams' rows. All that matters of those rows is how they
move that mean, so they are never stored: the kernel trains the means, and here each word's change
since the last time is passed through its n-grams to the words that share them."""

import math
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial

import numpy as np

from w2vcli._native.merge import take_changes
from w2vcli._native.sparse import capped_sums, compose
from w2vcli.arrays import row_blocks
from w2vcli.model import Model, padded, zero_matrix
from w2vcli.parallel import ordered_map
from w2vcli.pool import Pool
from w2vcli.subwords.fit import fit
from w2vcli.subwords.groups import Sharing
from w2vcli.subwords.ngrams import Ngrams
from w2vcli.subwords.rows import Subwords

# Changes that a word takes over from others are noisy, and a step that falls short averages that.
STEP = 2 / 3
EDGE_WEIGHT = 3  # of a word's own row, and of the n-grams at its start and end: stems and endings
TOKENS_PER_NGRAM = 0.5  # trained between two times; composing then adds about a quarter to the run
LEAST_WORK = 200_000  # n-grams; with fewer, stopping and starting the threads is what takes time
FEWEST_IN_A_RUN, MOST_IN_AN_EPOCH = 20, 200
PART = 1 << 15  # rows that a thread adds up at a time


class Composer:
    def __init__(self, model: Model, threads: int, frozen: int = 0) -> None:
        """The first `frozen` words keep their vectors."""
        self._model, self._matrix, self._threads = model, model.inputs, threads
        self._ngrams = Ngrams.of(model.settings)
        self._sharing = sharing = Sharing(model.words, self._ngrams)

        weights, words = np.ones(len(sharing.buckets)), len(sharing.rows)
        weights[np.searchsorted(sharing.buckets, self._ngrams.at_edges(model.words))] = EDGE_WEIGHT
        by_owner = np.bincount(sharing.owners, weights, words).astype(np.float32)
        self._own, self._weights = EDGE_WEIGHT + by_owner[:words], by_owner[words:]
        totals = sharing.groups_of_words.add_rows(self._weights[:, None], self._own[:, None].copy())
        self._shares = np.where(sharing.rows < frozen, 0, STEP / totals[:, 0])

        width = padded(model.settings.size + 1)  # one column is for the cap
        self._changes = zero_matrix(words, width)
        self._sums = zero_matrix(len(self._weights), width)

    def times_per_epoch(self, tokens: float) -> int:
        """For an epoch that trains on so many tokens."""
        work = max(int(self._sharing.ngrams.sum()), LEAST_WORK)
        affordable = round(tokens / (TOKENS_PER_NGRAM * work))
        fewest = math.ceil(FEWEST_IN_A_RUN / self._model.settings.epochs)
        return min(max(affordable, fewest), MOST_IN_AN_EPOCH)

    def start(self) -> None:
        """Notes the vectors that changes count from, unless a checkpoint has brought them."""
        if self._model.composed is None:
            self._model.composed = self._matrix.copy()
        self._base = self._model.composed

    def compose(self) -> None:
        """Ctrl-C waits for it. Composing again, with nothing trained between, changes nothing."""
        with closing(Pool(1)) as pool:
            pool.submit(self._compose).result()

    def _compose(self) -> None:
        """Each step writes rows that no other thread reads, so any threads give the same bytes."""
        sharing = self._sharing
        self._on_threads(self._take_changes, row_blocks(len(sharing.rows), 8, PART))
        self._on_threads(self._sum_changes, sharing.words_of_groups.parts(PART))
        self._on_threads(self._move_words, sharing.groups_of_words.parts(PART))

    def finish(self) -> None:
        """The rows as trained would serve unseen words badly, so the model gets fitted ones."""
        table = partial(fit, self._sharing, self._model.rows(), self._threads)
        self._model.subwords = Subwords(self._ngrams, self._model.words, table)
        self._model.composed = None

    def _on_threads(self, step: Callable[[slice], None], parts: Iterable[slice]) -> None:
        list(ordered_map(step, parts, self._threads))

    def _take_changes(self, words: slice) -> None:
        take_changes(self._matrix, self._base, self._sharing.rows[words], self._changes[words])

    def _sum_changes(self, groups: slice) -> None:
        lists = self._sharing.words_of_groups[groups]
        capped_sums(
            lists.starts,
            lists.members,
            self._changes,
            self._weights[groups],
            self._sums[groups],
            self._matrix.shape[1],
        )

    def _move_words(self, words: slice) -> None:
        lists, rows = self._sharing.groups_of_words[words], self._sharing.rows[words]
        weighted = self._changes[words], self._own[words], self._shares[words]
        compose(lists.starts, lists.members, self._sums, *weighted, rows, self._matrix, self._base)
