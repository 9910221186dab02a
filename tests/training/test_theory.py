"""Each objective reaches its own optimum, on a toy corpus whose pair counts are known."""

import numpy as np
import pytest

from tests.support import trained
from w2vcli.analysis.estimates import Estimates

CLOSE, FAR = 0.06, 0.3


@pytest.fixture(params=["scaled", "sgd"])
def toy(toy, request):
    return *toy, request.param


class Fit:
    def __init__(self, toy, k=5, power=0.75, **settings):
        path, counts, settings["optimizer"] = toy
        if settings["objective"] in ("negative", "nce"):
            settings |= {"negative": k, "noise_power": power}
        self.model = trained(path, window=1, epochs=6, alpha=0.02, **{"cbow": False} | settings)
        order = [int(word) for word in self.model.words]
        counts = counts[np.ix_(order, order)]
        self.weights = counts / counts.sum()
        conditional = counts / counts.sum(axis=1, keepdims=True)
        noise = counts.sum(axis=0) ** power / (counts.sum(axis=0) ** power).sum()
        self.log_conditional = np.log(conditional)
        # Noise that equals the target is skipped, which leaves 1 - P(y|x) of it.
        self.shifted_pmi = np.log(conditional / (k * noise * (1 - conditional)))
        if self.model.outputs is not None:
            self.dots = self.model.inputs @ self.model.outputs.T + self.model.settings.score_offset

    def distance(self, first, second):
        return np.sqrt((self.weights * (first - second) ** 2).sum())


@pytest.mark.parametrize(("k", "power"), [(1, 0.75), (5, 0.75), (15, 1.0), (5, 0.0)])
@pytest.mark.parametrize("cbow", [False, True])
@pytest.mark.parametrize("update", ["blocks", "tiles"])
def test_negative_sampling_learns_pmi_shifted_by_its_noise(toy, k, power, cbow, update):
    fit = Fit(toy, k, power, objective="negative", cbow=cbow, update=update)
    assert fit.distance(fit.dots, fit.shifted_pmi) < CLOSE
    assert fit.distance(fit.dots, fit.log_conditional) > FAR


@pytest.mark.parametrize(("k", "power"), [(1, 0.75), (5, 0.75), (15, 1.0), (5, 0.0)])
@pytest.mark.parametrize("fixed", [False, True])
def test_nce_learns_log_probabilities_whatever_the_noise(toy, k, power, fixed):
    fit = Fit(toy, k, power, objective="nce", fixed_normalizer=fixed)
    scores = fit.dots + fit.model.normalizer
    assert fit.distance(scores, fit.log_conditional) < CLOSE
    assert fit.distance(scores, fit.shifted_pmi) > FAR
    assert np.exp(scores).sum(axis=1) == pytest.approx(1, abs=0.06)
    assert (fit.model.normalizer == 0) == fixed
    assert fit.model.normalizer != pytest.approx(-np.log(16), abs=1e-4)


def test_softmax_learns_log_probabilities_up_to_a_constant(toy):
    fit = Fit(toy, objective="softmax")
    normalised = fit.dots - np.logaddexp.reduce(fit.dots, axis=1, keepdims=True)
    assert fit.distance(normalised, fit.log_conditional) < CLOSE
    assert fit.distance(fit.dots, fit.log_conditional) > FAR
    entropy = -(fit.weights * fit.log_conditional).sum()
    assert fit.model.losses[-1] == pytest.approx(entropy, abs=0.01)


def test_hs_paths_multiply_to_the_probabilities(toy):
    fit = Fit(toy, objective="hs")
    scores = Estimates(fit.model).log_scores(slice(None))
    assert fit.distance(scores, fit.log_conditional) < CLOSE
    assert np.exp(scores).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_hs_and_negative_together_reach_both_optima(toy):
    fit = Fit(toy, objective="hs+negative")
    assert fit.distance(fit.dots, fit.shifted_pmi) < CLOSE
    fit.model.outputs = None
    assert fit.distance(Estimates(fit.model).log_scores(slice(None)), fit.log_conditional) < CLOSE
