"""Scores items by a weighted mean of the model's scores and the scores from counting."""

import numpy as np

from w2vcli._native.query.ranking import mix
from w2vcli.analysis.estimates import log_sum_exp
from w2vcli.analysis.recommend.by_model import ByModel
from w2vcli.analysis.recommend.counting import Counters
from w2vcli.analysis.recommend.recommender import Recommender
from w2vcli.basics.arrays import Floats
from w2vcli.basics.csr import Prefixes


class Blend(Recommender):
    """Scores items as `share` * the count-based baseline's score + (1 - `share`) * the model's.

    The blend also adds `Counters.corrections`, for each item's trend and popularity.
    """

    def __init__(self, model: ByModel, counters: Counters, share: float) -> None:
        self.width, self._model = counters.popularity.width, model
        self._counters, self._share = counters, share
        # The corrections have their full weight at a share of 0.5, and no weight at 0 or 1.
        self._biases = np.float32(4 * share * (1 - share)) * counters.corrections

    def scores(self, histories: Prefixes) -> Floats:
        """Returns the blended score of every item of the catalog, with a row for each history."""
        own = self.widened(self._model.scores(histories), histories)
        return self.mixed(own, self._counters.for_blend.scores(histories), np.empty_like(own))

    def widened(self, own: Floats, histories: Prefixes) -> Floats:
        """Extends the model's scores, `own`, to all items of the catalog.

        An item that the model lacks gets its log popularity as its score. If the model knows no
        item of a history, that history's whole row is log popularity. If neither case occurs, `own`
        itself is returned.
        """
        popular, known = self._counters.popularity.log_shares, self._model.width
        is_lost = ~self._model.can_answer(histories)
        if known == self.width and not is_lost.any():
            return own
        scores = np.empty((len(own), self.width), np.float32)
        np.subtract(own, log_sum_exp(own)[:, None], out=scores[:, :known])
        scores[:, known:], scores[is_lost] = popular[known:], popular
        return scores

    def mixed(self, own: Floats, counted: Floats, out: Floats) -> Floats:
        """Blends precomputed scores into `out`, and returns `out`.

        `own` has the model's scores after `widened`, and `counted` has the scores from counting.
        """
        mix(own, counted, self._share, self._biases, out)
        return out
