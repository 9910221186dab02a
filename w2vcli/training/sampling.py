"""Keeps track of how often training met each word, through runs that go on from each other."""

import numpy as np

from w2vcli.config.settings import Settings
from w2vcli.model.model import Model, Sampling
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine.distributions import kept_shares, log_noise


def sampling_of(model: Model) -> Sampling:
    return model.sampling or _from_counts(model.vocabulary, model.settings)


def sampling_after(
    earlier: Model, model: Model, text: Vocabulary, frozen: int, follows_text: bool
) -> Sampling:
    """Returns the sampling of a model that continues training on this text.

    If the model `follows_text`, so does the sampling of the text's words. Otherwise the rows stand
    for all text that the model has seen, and so does the sampling. A frozen word keeps its own.
    """
    now = _from_counts(text if follows_text else model.vocabulary, model.settings)
    before, old = sampling_of(earlier), len(earlier.words)
    is_still = (np.arange(old) < frozen) | (follows_text & (text.counts[:old] == 0))
    np.copyto(now.log_noise[:old], before.log_noise, where=is_still)
    np.copyto(now.log_prior[:old], before.log_prior, where=is_still)
    now.trained_counts[:] = text.counts
    now.trained_counts[:frozen] = 0
    return now


def _from_counts(text: Vocabulary, settings: Settings) -> Sampling:
    kept = kept_shares(text, settings.sample)
    prior = np.log(np.maximum(kept / float(kept.sum()), 1e-30))
    return Sampling(log_noise(text.counts, settings), prior.astype(np.float32), text.counts.copy())
