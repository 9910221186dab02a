"""Scores items by the model and by counting together."""

import numpy as np

from w2vcli._native.query.ranking import mix
from w2vcli.analysis.estimates import log_sum_exp
from w2vcli.analysis.recommend.by_model import ByModel
from w2vcli.analysis.recommend.counting import Counters
from w2vcli.analysis.recommend.recommender import Recommender
from w2vcli.basics.arrays import Floats
from w2vcli.basics.csr import Prefixes


class Blend(Recommender):
    """Takes this `share` of each score from counting, and the rest from the model."""

    def __init__(self, model: ByModel, counters: Counters, share: float) -> None:
        self.width, self._model = counters.popularity.width, model
        self._counters, self._share = counters, share
        # The corrections count in full in an even blend, and not at all for one part alone.
        self._biases = np.float32(4 * share * (1 - share)) * counters.corrections

    def scores(self, histories: Prefixes) -> Floats:
        own = self.widened(self._model.scores(histories), histories)
        return self.mixed(own, self._counters.for_blend.scores(histories), np.empty_like(own))

    def widened(self, own: Floats, histories: Prefixes) -> Floats:
        """Extends the model's scores to the catalog. Popularity fills in what the model lacks."""
        popular, known = self._counters.popularity.log_shares, self._model.width
        is_lost = ~self._model.can_answer(histories)
        if known == self.width and not is_lost.any():
            return own
        scores = np.empty((len(own), self.width), np.float32)
        np.subtract(own, log_sum_exp(own)[:, None], out=scores[:, :known])
        scores[:, known:], scores[is_lost] = popular[known:], popular
        return scores

    def mixed(self, own: Floats, counted: Floats, out: Floats) -> Floats:
        """Blends scores that have been computed already, into `out`."""
        mix(own, counted, self._share, self._biases, out)
        return out
