"""Checks of a model against the co-occurrence counts of its corpus.

Throughout, x is an input word and y is a context word. For negative sampling, k is the number of
noise words and q is the noise distribution.
"""

import math

import numpy as np

from w2vcli.analysis.diagnose.check import Check, some, strength
from w2vcli.analysis.diagnose.pair_counts import PairCounts
from w2vcli.analysis.estimates import Estimates, log_sum_exp
from w2vcli.analysis.queries.transform import center
from w2vcli.analysis.statistics import pearson, spearman
from w2vcli.basics.arrays import Doubles, Floats, row_slices
from w2vcli.model.vectors import normalize

# A pair of words is checked only if its expected count in one epoch is at least this.
LEAST_PAIRS = 20
BATCH_SCORES = 1 << 23


class PairChecks:
    """Compares the model's scores with the counts of frequent pairs.

    Attributes:
        top: How many of the most frequent words have pair counts.
        x: The input word of each pair that is frequent enough to be checked.
        y: The context word of each such pair.
        log_conditional: Each pair's log P(y|x) according to the counts.
        plain_pmi: Each pair's PMI according to the counts, without a shift.
        dots: Each pair's dot product in the model.
        log_sums: For each of the `top` words x, the log of the sum over all y of the model's
            unnormalised P(y|x).
        sampling: Whether the objective is negative sampling, whose scores estimate the shifted PMI.
    """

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
        # Hierarchical softmax has no dot product for a pair, so the log probability of the word's
        # Huffman path is used instead.
        self.dots = (scores[self.x, self.y] - estimates.shift[self.y]).astype(np.float64)
        self.objective = self.model.settings.objective
        self._traits = self.model.settings.traits
        self.sampling = self._traits.learns_pmi

    def pmi(self) -> Check:
        """Checks that a pair's score is its shifted PMI, log P(y|x) - log(k q(y))."""
        shifted = self.log_conditional - self.estimates.log_noise[self.y]
        scores = self.dots + (self.model.normalizer if self.sampling else 0)
        check = _line(shifted, scores, "the score", "the shifted PMI")
        return self._noted(check, self.sampling, "only negative sampling learns the shifted PMI")

    def conditional(self) -> Check:
        """Checks that a pair's score is log P(y|x), as NCE, softmax and hs promise."""
        estimate = self.dots + self.model.normalizer
        if self._traits.dense:
            estimate = self.dots - self.log_sums[self.x]
        check = _line(self.log_conditional, estimate, "the model's score", "log P(y|x)")
        return self._noted(check, not self.sampling, "negative sampling does not learn log P(y|x)")

    def normalizer(self) -> Check:
        """Checks that the model's unnormalised P(y|x) sums to 1 over y, for each frequent x."""
        mean, spread = float(self.log_sums.mean()), float(self.log_sums.std())
        verdict = "sum to about 1" if abs(mean) < 0.2 and spread < 0.3 else "do not sum to 1"
        what = "the values k q(y) exp(score)" if self.sampling else "the model's probabilities"
        reading = (
            f"over all contexts y, {what} {verdict} (typically {math.exp(min(mean, 700)):.3g})"
        )
        check = Check({"mean": mean, "std": spread}, reading, {"log_sums": self.log_sums})
        why = (
            "softmax divides by this sum, so the sum need not be 1"
            if self._traits.dense
            else "hs sums to 1 by design"
        )
        return self._noted(check, self._traits.noise, why)

    def one_sided(self) -> Check:
        """Checks that dot products within one matrix, input or output, correlate with PMI."""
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
        """Checks that words with similar input vectors have similar distributions of contexts.

        The distributions are compared by their Bhattacharyya coefficient.
        """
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
        """Adds a note to the check if the model's objective does not promise the checked property.

        `otherwise` is the reason to give if `promised` is false. CBOW always gets a note.
        """
        if self.model.settings.cbow:
            check.note = "no theory for CBOW, which is not trained on single pairs"
        elif not promised:
            check.note = f"no theory here: {otherwise}"
        return check


def _line(truth: Doubles | Floats, estimate: Doubles, *names: str) -> Check:
    """Fits a least-squares line to the estimates. A perfect model has slope 1 and intercept 0.

    `names` says what to call the estimate and the truth, in that order.
    """
    r, slope, intercept = pearson(truth, estimate), math.nan, math.nan
    if not math.isnan(r):
        slope = r * float(estimate.std() / truth.std())
        intercept = float(estimate.mean() - slope * truth.mean())
    figures = {"pearson": r, "slope": slope, "intercept": intercept, "pairs": len(truth)}
    return Check(figures, strength(names[0], r, names[1]), {"points": some(truth, estimate)})
