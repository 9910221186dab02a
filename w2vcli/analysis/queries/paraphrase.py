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
    """Returns log P(w|C) for the m words C.

    P(w|C) is proportional to P(w)^(1 - m) times the product of P(w|c) over the words c.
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
    """Returns KL(target || P(.|c)) for each target, and each of the first `candidates` words c."""
    targets = np.exp(log_targets)
    targets[targets < 1e-20] = 0  # denormals would slow the product down many times
    found = np.repeat(np.einsum("ij,ij->i", targets, log_targets)[:, None], candidates, axis=1)
    for rows in row_slices(candidates, targets.shape[1], BATCH_SCORES):
        on_progress(rows.start / candidates)
        found[:, rows] -= targets @ estimates.log_conditionals(rows).T
    clipped: Floats = np.maximum(found, 0)
    return clipped


def paraphrases(
    estimates: Estimates, words: Sequence[int], count: int, limit: int | None, on_progress: OnShare
) -> Ranking:
    """Returns the best of the first `limit` words with their divergences, the lowest first."""
    candidates = len(estimates.model.words[:limit])
    [found] = divergences(
        estimates, joint_contexts(estimates, words)[None], candidates, on_progress
    )
    inputs = Vectors(estimates.model.words, estimates.model.inputs)
    return [(word, -score) for word, score in ranking(inputs, -found, count, words)]


def near_raw_sum(vectors: Vectors, words: Sequence[int], count: int, limit: int | None) -> Ranking:
    """Returns the words nearest to the sum of the vectors, taken at their own lengths.

    In theory, that sum stands for a paraphrase.
    """
    total = normalize(vectors.matrix[list(words)].sum(axis=0, keepdims=True))
    [cosines] = vectors.cosines(total, slice(limit))
    return ranking(vectors, cosines, count, words)
