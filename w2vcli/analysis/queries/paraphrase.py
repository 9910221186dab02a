"""Finds the word whose contexts are most like those of a set of words (Gittens et al. 2017)."""

from collections.abc import Sequence

import numpy as np

from w2vcli.analysis.estimates import TINY, Estimates, log_sum_exp
from w2vcli.analysis.queries.neighbors import ranking
from w2vcli.analysis.top_k import Ranking
from w2vcli.basics.arrays import Floats, row_slices
from w2vcli.basics.parallel import OnShare
from w2vcli.model.vectors import Vectors, normalize

BATCH_SCORES = 1 << 23


def joint_contexts(estimates: Estimates, words: Sequence[int]) -> Floats:
    """Returns log P(w|C) for every context word w, where C is the set of m rows in `words`.

    P(w|C) is proportional to P(w)^(1 - m) times the product of P(w|c) over the words c in C.
    """
    joint = estimates.log_scores(list(words)).sum(axis=0, dtype=np.float64)
    joint += (1 - len(words)) * estimates.log_prior
    joint[~estimates.seen] = joint[estimates.seen].min() + np.log(TINY)
    scores = (joint - joint.max()).astype(np.float32)
    normalised: Floats = scores - log_sum_exp(scores[None])
    return normalised


def divergences(
    estimates: Estimates,
    log_targets: Floats,
    candidates: int,
    on_progress: OnShare = lambda share: None,
) -> Floats:
    """Returns the KL divergence KL(target || P(.|c)) for each target and each candidate word c.

    Args:
        estimates: The model's probabilities.
        log_targets: A row of log probabilities over all context words for each target.
        candidates: How many words are candidates, from the start of the vocabulary.
        on_progress: Receives the share of the work that is done.

    Returns:
        A matrix with a row for each target and a column for each candidate.
    """
    targets = np.exp(log_targets)
    targets[targets < 1e-20] = 0  # Denormal floats would make the product many times slower.
    found = np.repeat(np.einsum("ij,ij->i", targets, log_targets)[:, None], candidates, axis=1)
    for rows in row_slices(candidates, targets.shape[1], BATCH_SCORES):
        on_progress(rows.start / candidates)
        found[:, rows] -= targets @ estimates.log_conditionals(rows).T
    clipped: Floats = np.maximum(found, 0)
    return clipped


def paraphrases(
    estimates: Estimates, words: Sequence[int], count: int, limit: int | None, on_progress: OnShare
) -> Ranking:
    """Returns the `count` best paraphrases of the rows `words`, as (word, KL divergence) pairs.

    The lowest divergence comes first. The candidates are the first `limit` words of the vocabulary,
    or all words if `limit` is None, without the given words.
    """
    candidates = len(estimates.model.words[:limit])
    [found] = divergences(
        estimates, joint_contexts(estimates, words)[None], candidates, on_progress
    )
    inputs = Vectors(estimates.model.words, estimates.model.inputs)
    return [(word, -score) for word, score in ranking(inputs, -found, count, words)]


def near_raw_sum(vectors: Vectors, words: Sequence[int], count: int, limit: int | None) -> Ranking:
    """Returns the `count` words nearest to the sum of some words' raw, unnormalised vectors.

    `words` has the row numbers of the words to sum. In theory, the sum is the vector of a
    paraphrase. The candidates are as in `paraphrases`.
    """
    total = normalize(vectors.matrix[list(words)].sum(axis=0, keepdims=True))
    [cosines] = vectors.cosines(total, slice(limit))
    return ranking(vectors, cosines, count, words)
