"""Checks of a model against the corpus's pair counts."""

import math

import numpy as np

from w2vcli.analysis.diagnose.check import Check, some, strength
from w2vcli.analysis.diagnose.pair_counts import PairCounts
from w2vcli.analysis.estimates import Estimates, log_sum_exp
from w2vcli.analysis.queries.transform import center
from w2vcli.analysis.statistics import pearson, spearman
from w2vcli.basics.arrays import Doubles, Floats, row_slices
from w2vcli.model.vectors import normalize

LEAST_PAIRS = 20
BATCH_SCORES = 1 << 23


class PairChecks:
    """Compares the model's scores with the counts of frequent pairs."""

    def __init__(self, estimates: Estimates, counts: PairCounts) -> None:
        self.estimates = estimates
        self.model = estimates.model
        self.counts = counts
        self.top = len(counts.pairs)
        self.x, self.y = np.nonzero(counts.pairs >= LEAST_PAIRS)
        self.log_conditional = np.log(counts.pairs[self.x, self.y] / counts.totals[self.x])
        self.plain_pmi = self.log_conditional - np.log(counts.totals[self.y] / counts.all_pairs)

        scores = np.empty((self.top, self.top), np.float32)
        self.log_sums = np.empty(self.top)
        for rows in row_slices(self.top, len(self.model.words), BATCH_SCORES):
            batch = estimates.log_scores(rows)
            scores[rows], self.log_sums[rows] = batch[:, : self.top], log_sum_exp(batch)
        # For hs there is no dot product, and the path's log probability stands in for it.
        self.dots = (scores[self.x, self.y] - estimates.shift[self.y]).astype(np.float64)
        self.objective = self.model.settings.objective
        self._traits = self.model.settings.traits
        self.sampling = self._traits.learns_pmi

    def pmi(self) -> Check:
        shifted = self.log_conditional - self.estimates.log_noise[self.y]
        scores = self.dots + (self.model.normalizer if self.sampling else 0)
        check = _line(shifted, scores, "the score", "the shifted PMI")
        return self._noted(check, self.sampling, "only negative sampling promises this")

    def conditional(self) -> Check:
        estimate = self.dots + self.model.normalizer
        if self._traits.dense:
            estimate = self.dots - self.log_sums[self.x]
        check = _line(self.log_conditional, estimate, "the model's score", "log P(y|x)")
        return self._noted(check, not self.sampling, "negative sampling does not promise this")

    def normalizer(self) -> Check:
        mean, spread = float(self.log_sums.mean()), float(self.log_sums.std())
        verdict = "sum to about 1" if abs(mean) < 0.2 and spread < 0.3 else "do not sum to 1"
        what = "k q(y) exp(score)" if self.sampling else "the model's probabilities"
        reading = f"over y, {what} {verdict} (typically {math.exp(min(mean, 700)):.3g})"
        check = Check({"mean": mean, "std": spread}, reading, {"log_sums": self.log_sums})
        why = "softmax divides by this sum" if self._traits.dense else "hs sums to 1 by design"
        return self._noted(check, self._traits.noise, why)

    def one_sided(self) -> Check:
        matrices = {"in": self.model.inputs[: self.top]}
        if (outputs := self.model.outputs) is not None:
            centered = center(outputs.copy(), self.model.vocabulary.counts)[: self.top]
            matrices |= {"out": outputs[: self.top], "out_centered": centered}
        apart = self.x != self.y
        figures = dict.fromkeys(("in", "out", "out_centered"), math.nan)
        for name, matrix in matrices.items():
            figures[name] = pearson(self._among_pairs(matrix)[apart], self.plain_pmi[apart])
        reading = strength("the dot product of two input vectors", figures["in"], "PMI")
        return self._noted(Check(figures, reading), outputs is not None, "hs has no output vectors")

    def context_similarity(self) -> Check:
        seen = np.flatnonzero(self.counts.pairs.sum(axis=1) >= LEAST_PAIRS)
        roots = normalize(np.sqrt(self.counts.pairs[seen]).astype(np.float32))
        unit = normalize(self.model.inputs[seen])
        first, second = some(*np.triu_indices(len(seen), 1), count=200_000).astype(np.int64).T
        rho = spearman((unit @ unit.T)[first, second], (roots @ roots.T)[first, second])
        reading = strength("the cosine of two words", rho, "the overlap of their contexts")
        return Check({"spearman": rho}, reading)

    def _among_pairs(self, matrix: Floats) -> Floats:
        products: Floats = (matrix @ matrix.T)[self.x, self.y]
        return products

    def _noted(self, check: Check, promised: bool, otherwise: str) -> Check:
        if self.model.settings.cbow:
            check.note = "no theory for CBOW, which is not trained on single pairs"
        elif not promised:
            check.note = f"no theory here: {otherwise}"
        return check


def _line(truth: Doubles | Floats, estimate: Doubles, *names: str) -> Check:
    """Fits a least-squares line. A perfect model has slope 1 and intercept 0."""
    r, slope, intercept = pearson(truth, estimate), math.nan, math.nan
    if not math.isnan(r):
        slope = r * float(estimate.std() / truth.std())
        intercept = float(estimate.mean() - slope * truth.mean())
    figures = {"pearson": r, "slope": slope, "intercept": intercept, "pairs": len(truth)}
    return Check(figures, strength(names[0], r, names[1]), {"points": some(truth, estimate)})
