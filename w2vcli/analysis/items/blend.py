"""Ranks items by the model and by counting together. docs/methods.md says how."""

import math

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.estimates import log_sum_exp
from w2vcli.analysis.items.baselines import Cooccurrence
from w2vcli.analysis.items.prediction import MOST_HISTORIES, Predictor
from w2vcli.analysis.top_k import TopK
from w2vcli.basics.arrays import Flags, Floats, Ids
from w2vcli.basics.csr import Prefixes

BATCH_CELLS = 1 << 20
FEWEST_HISTORIES = 16  # With fewer, the matrix product would only wait for memory.
FLOOR = 0.2  # An item that was never counted gets this share of the best count, and not a veto.
TIE_BREAK = 1e-4


class Answers:
    """All that may be an answer: the model's words, and then those that only the corpus has."""

    def __init__(self, predictor: Predictor, words: list[str], rows: Ids) -> None:
        """`rows` has the model's row for each of the corpus's `words`."""
        known, unknown = predictor.estimates.model.words, np.flatnonzero(rows == UNKNOWN)
        self.words = known + [words[id] for id in unknown.tolist()]
        self.columns = rows.copy()  # This gives each of the corpus's words its place among them.
        self.columns[unknown] = len(known) + np.arange(len(unknown))
        others = np.fromiter(map(predictor.allows_other, self.words[len(known) :]), bool)
        self.allowed: Flags = np.append(predictor.allowed, others)
        self.batch = min(max(BATCH_CELLS // len(self.words), FEWEST_HISTORIES), MOST_HISTORIES)

    def widened(self, scores: Floats) -> Floats:
        """Adds the log probability of a usual word for each that the model lacks."""
        missing = len(self.words) - scores.shape[1]
        usual = -math.log(scores.shape[1])
        return np.pad(scores, ((0, 0), (0, missing)), constant_values=usual) if missing else scores


class Blend:
    """Answers histories of a corpus's word ids. This `share` of a score comes from counting."""

    def __init__(
        self,
        predictor: Predictor,
        answers: Answers,
        rows: Ids,
        counted: Cooccurrence,
        ranks: Ids,
        share: float,
    ) -> None:
        """The model numbers the corpus's words by `rows`, and counting by `ranks`."""
        self._predictor, self._answers, self._rows = predictor, answers, rows
        self._counted, self._ranks, self._share = counted, ranks, share
        ranked = np.flatnonzero(ranks != UNKNOWN)
        self._rank_of_column = np.full(len(answers.words), len(ranked))
        self._rank_of_column[answers.columns[ranked]] = ranks[ranked]
        self._is_counted = (self._rank_of_column < len(ranked)).astype(np.float32)
        self._popularity = (1 / (1 + self._rank_of_column)).astype(np.float32)

    def best(self, histories: Prefixes) -> tuple[Ids, Floats]:
        """Returns each history's best answers and their scores."""
        predictor, answers, histories = self._predictor, self._answers, histories.compact()
        own = answers.widened(predictor.log_probabilities(histories.as_rows(self._rows)))
        counted = self._counted.scores(histories.as_rows(self._ranks))
        counted = counted.take(self._rank_of_column, axis=1, mode="clip")
        counted *= self._is_counted
        scores = blended(own, counted, self._popularity, self._share)
        seen = histories.as_rows(answers.columns)
        barred = Prefixes.empty(len(histories)) if predictor.keep_seen else seen
        found, logs = TopK(barred, answers.allowed, predictor.count).add(scores).ranked()
        return found, np.exp(logs)


def blended(own: Floats, counted: Floats, popularity: Floats, share: float) -> Floats:
    """Returns the log of the weighted geometric mean of the two, scaled to sum 1 in each row.

    `own` has log probabilities. `popularity`, from 0 to 1, only breaks the ties of counting.
    """
    top = counted.max(axis=1, keepdims=True)
    top[top == 0] = 1
    scores: Floats = np.divide(counted, top)
    scores += FLOOR * (1 + TIE_BREAK * popularity)
    np.log(scores, out=scores)
    scores *= share
    scores += (1 - share) * own
    scores -= log_sum_exp(scores)[:, None]
    return scores
