"""Keeps track of how often training met each word, through runs that go on from each other."""

import numpy as np

from w2vcli.config.settings import Settings
from w2vcli.model.model import Model, Sampling
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine.distributions import kept_shares, log_noise


def sampling_of(model: Model) -> Sampling:
    return model.sampling or _from_counts(model.vocabulary, model.settings)


def sampling_after(earlier: Model, model: Model, text: Vocabulary, frozen: int) -> Sampling:
    """Returns the sampling of a model that goes on with this text.

    A word that is frozen, or that the text lacks, keeps its rows, and so its earlier sampling.
    """
    before, now = sampling_of(earlier), _from_counts(text, model.settings)
    old = len(earlier.words)
    is_still = (np.arange(old) < frozen) | (text.counts[:old] == 0)
    np.copyto(now.log_noise[:old], before.log_noise, where=is_still)
    np.copyto(now.log_prior[:old], before.log_prior, where=is_still)
    now.trained_counts[:frozen] = 0
    return now


def _from_counts(text: Vocabulary, settings: Settings) -> Sampling:
    kept = kept_shares(text, settings.sample)
    prior = np.log(np.maximum(kept / float(kept.sum()), 1e-30))
    return Sampling(log_noise(text.counts, settings), prior.astype(np.float32), text.counts.copy())
