"""Computes the probabilities that a model has learned from the model's scores.

The formula depends on the training objective. Throughout, x is the given (input) word, and y is the
predicted (output) word.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from w2vcli.basics.arrays import Doubles, Flags, Floats, Ids, Ints
from w2vcli.errors import W2VError
from w2vcli.model.model import Model
from w2vcli.model.vectors import on_second_side, zero_rows
from w2vcli.training.engine.distributions import tree_paths
from w2vcli.training.sampling import sampling_of

Rows = Sequence[int] | Ints | slice
TINY = 1e-30


class Estimates:
    """Turns a model's dot products into probabilities and pointwise mutual information (PMI)."""

    def __init__(self, model: Model) -> None:
        """Raises W2VError if the model's objective predicts no words."""
        if model.settings.traits.compares_texts:
            raise W2VError(
                "this model was trained with `objective='contrastive'`, which learns no "
                "probabilities and no PMI; use embed, neighbors or similarity, or train a model "
                "with another objective"
            )
        self.model = model
        self.settings = model.settings

    @cached_property
    def seen(self) -> Flags:
        """Whether each word has a count above 0.

        The count can be 0 in continued training, for a word that is in the vectors of `from_` but
        not in the corpus.
        """
        return self.model.vocabulary.counts > 0

    @cached_property
    def is_trained(self) -> Flags:
        """Whether each word is trained, which means that its input vector is not all zeros."""
        is_trained = np.ones(len(self.model.words), bool)
        is_trained[zero_rows(self.model.inputs)] = False
        return is_trained

    @cached_property
    def on_second_side(self) -> Flags:
        """Whether each node is of a bipartite graph's second kind."""
        return on_second_side(self.model.sides, self.model.words)

    @cached_property
    def log_prior(self) -> Doubles:
        """log P(y), where P(y) is each word's share of the tokens after subsampling."""
        return sampling_of(self.model).log_prior.astype(np.float64)

    @cached_property
    def log_noise(self) -> Floats:
        """log(k q) for each word, where k noise words are drawn, each with the probability q."""
        return sampling_of(self.model).log_noise

    @cached_property
    def shift(self) -> Floats:
        """For each output row, what to add to a dot product to make it log P(y|x)."""
        if self.settings.traits.learns_pmi:
            return self.log_noise + np.float32(self.model.normalizer)
        # A word that never occurred was never a target, so it is given almost no probability.
        return np.where(self.seen, self.model.normalizer, np.log(TINY)).astype(np.float32)

    def log_scores(self, rows: Rows) -> Floats:
        """Returns the unnormalised log P(y|x), with a row for each x in `rows` and all words y."""
        return self.scores_of(self.model.inputs[rows])

    def scores_of(self, inputs: Floats, words: slice = slice(None)) -> Floats:
        """Returns `log_scores` for arbitrary input vectors, and for a slice of the words y."""
        if self.model.outputs is None:
            return self._tree_scores(inputs)[:, words]
        scores = inputs @ self.model.outputs[words].T
        scores += self.shift[words]
        return scores

    def log_conditionals(self, rows: Rows) -> Floats:
        """Returns log P(y|x), normalised so that each row's probabilities sum to 1."""
        scores = self.log_scores(rows)
        scores -= log_sum_exp(scores)[:, None]
        return scores

    def of_pair(self, given: int, word: int) -> tuple[float, float]:
        """Returns the PMI of two words, and P(word | given).

        The words are given as row numbers. Both results are NaN if either word never occurred.
        """
        if not self.seen[[given, word]].all():
            return math.nan, math.nan
        log_conditional = float(self.log_conditionals([given])[0, word])
        return log_conditional - float(self.log_prior[word]), float(np.exp(log_conditional))

    @cached_property
    def _paths(self) -> tuple[Ints, Ids]:
        return tree_paths(self.model.vocabulary.counts)

    def _tree_scores(self, inputs: Floats) -> Floats:
        """Returns log P(y|x) under hierarchical softmax, for all words y.

        The log probabilities along each word's path are added up one level of the Huffman tree at a
        time. A *step* is a branch of the tree: inner node n has the steps 2n and 2n + 1.
        """
        assert self.model.nodes is not None
        starts, paths = self._paths
        scores = self.model.nodes @ inputs.T
        right = np.minimum(scores, 0) - np.log1p(np.exp(-np.abs(scores)))  # log sigmoid
        reached = np.stack([right - scores, right], axis=1).reshape(-1, len(inputs))
        for steps, steps_before in self._levels:
            reached[steps] += reached[steps_before]
        return np.ascontiguousarray(reached[paths[starts[1:] - 1]].T)

    @cached_property
    def _levels(self) -> list[tuple[Ids, Ids]]:
        """For each depth below the root, the steps at that depth and the step before each one."""
        starts, paths = self._paths
        depths, levels = np.diff(starts), []
        for depth in range(1, depths.max()):
            places = starts[:-1][depths > depth] + depth
            steps, first = np.unique(paths[places], return_index=True)
            levels.append((steps, paths[places[first] - 1]))
        return levels


def log_sum_exp(scores: Floats) -> Floats:
    """Returns log(sum(exp(row))) for each row of `scores`, without overflow."""
    top = scores.max(axis=1, keepdims=True)
    shifted = scores - top
    total: Floats = top[:, 0] + np.log(np.exp(shifted, out=shifted).sum(axis=1))
    return total
