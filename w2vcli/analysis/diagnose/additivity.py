"""Checks whether the sum of two word vectors is nearest to a word that paraphrases the pair."""

import math

import numpy as np

from w2vcli.analysis.diagnose.check import Check
from w2vcli.analysis.diagnose.pair_checks import PairChecks
from w2vcli.analysis.estimates import Estimates
from w2vcli.analysis.queries.paraphrase import divergences, joint_contexts
from w2vcli.analysis.top_k import TopK
from w2vcli.model.vectors import normalize

TRIALS = 100
MOST_SCORES = 1 << 24  # This bounds trials times words, so a huge vocabulary gets fewer trials.
AMONG_BEST = 10


def additivity(estimates: Estimates, checks: PairChecks) -> Check:
    """Measures how often the word nearest to a pair's sum is one of the pair's best paraphrases.

    The pairs are a random sample of the frequent words that occur together, and the candidate
    answers are frequent words too. Paraphrases are ranked by KL divergence, as in
    queries/paraphrase.py. The figure `agreement` is the share of pairs for which the word with the
    highest cosine to the sum is among the AMONG_BEST best paraphrases.
    """
    pairs = np.column_stack([checks.x, checks.y])[checks.x < checks.y]
    trials = max(1, min(TRIALS, MOST_SCORES // len(estimates.model.words)))
    pairs = np.random.default_rng(0).permutation(pairs)[:trials]
    among = min(AMONG_BEST, (checks.top - 2) // 2)
    if not len(pairs) or among < 1:
        return Check({"agreement": math.nan}, "too few frequent pairs to measure")
    targets = np.array([joint_contexts(estimates, pair) for pair in pairs.tolist()])
    closeness = -divergences(estimates, targets, checks.top)
    inputs = estimates.model.inputs[: checks.top]
    cosines = inputs[pairs].sum(axis=1) @ normalize(inputs.copy()).T
    for scores in (closeness, cosines):
        np.put_along_axis(scores, pairs, -np.inf, axis=1)
    best, _ = TopK.among(len(pairs), checks.top, among).add(closeness).ranked()
    agreement = float((best == cosines.argmax(axis=1)[:, None]).any(axis=1).mean())
    reading = (
        f"for {agreement:.0%} of word pairs, the word nearest to the pair's sum is among the "
        f"pair's {among} best paraphrases"
    )
    return Check({"agreement": agreement}, reading)
