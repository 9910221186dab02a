"""Warns when a small text has moved some of the earlier words far, and left the others behind."""

import numpy as np

from w2vcli.errors import warn
from w2vcli.model.model import Model
from w2vcli.model.vectors import normalize
from w2vcli.training.start import Start
from w2vcli.training.words import Words

WATCHED_WORDS = 10_000  # The first words are usually the most frequent.
FEWEST_USES = 5
LEFT_BEHIND = 0.2  # With at least this share of them hardly in the text, the space can tear.
LEAST_COSINE = 0.97  # Below this, a model loses more than a point on analogies.


def warn_of_drift(start: Start, words: Words, model: Model) -> None:
    if not start.words or start.freeze:
        return
    earlier = start.matrices["inputs"]
    is_moved = words.sampled.counts[: min(len(earlier), WATCHED_WORDS)] >= FEWEST_USES
    if not len(rows := np.flatnonzero(is_moved)):
        return
    cosine = (normalize(earlier[rows]) * normalize(model.inputs[rows])).sum(axis=1).mean()
    left_behind = 1 - is_moved.mean()
    if left_behind >= LEFT_BEHIND and cosine < LEAST_COSINE:
        warn(
            f"the earlier words of this text have moved far, to a mean cosine of {cosine:.2f} with "
            f"their old vectors, while it lacks {left_behind:.0%} of the frequent ones. To keep "
            f"what the vectors knew, use `alpha={model.settings.alpha / 10:.2g}`, or `freeze`"
        )
