"""Computes a model's `Sampling` across runs of continued training.

A `Sampling` records how often training drew each word as a target and as a noise word, which is
needed to turn scores into probabilities. After a first run, those frequencies follow from the
model's counts. After continued training they may not, so the model stores them.
"""

import numpy as np

from w2vcli.config.settings import Settings
from w2vcli.model.model import Model, Sampling
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine.distributions import kept_shares, log_noise


def sampling_of(model: Model) -> Sampling:
    """Returns the model's stored `Sampling`, or else computes one from the model's counts."""
    return model.sampling or _from_counts(model.vocabulary, model.settings)


def sampling_after(
    earlier: Model, model: Model, text: Vocabulary, frozen: int, follows_text: bool
) -> Sampling:
    """Returns the `Sampling` of a model after continued training.

    Args:
        earlier: The model whose training is continued.
        model: The new model.
        text: The counts of the new model's words in this run's corpus.
        frozen: The number of frozen rows. A frozen word keeps its earlier frequencies, which are
            its `log_noise` and its `log_prior`.
        follows_text: If True, the rows adapt fully to this corpus, so the frequencies come from
            `text`, and a word that the corpus lacks keeps its earlier frequencies. If False, the
            rows reflect all data that the model has seen, so the frequencies come from the model's
            total counts.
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
