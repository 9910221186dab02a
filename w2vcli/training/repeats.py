"""Tells from word counts alone whether a text repeats one that a model has been trained on.

Two independent texts differ by chance, so many words are rarer in the second text than in the
first. If the second text contains the first, no word is rarer. docs/methods.md has the method.
"""

import numpy as np

from w2vcli.basics.arrays import Ints

MOST_SHORTFALL = 0.5  # With this share of the chance shortfall, three quarters of a text repeat.
LEAST_DEVIATIONS = 3


def repeats(given: Ints, earlier: Ints) -> bool:
    """Returns whether a text with the `given` counts contains most of the `earlier` text."""
    if not (given.any() and earlier.any()):
        return False
    if (given == earlier).all():
        return True
    both = given + earlier
    by_chance = np.random.default_rng(0).binomial(both, earlier.sum() / both.sum())
    shortfall, expected = np.maximum(earlier - given, 0), np.maximum(2 * by_chance - both, 0)
    missing = (expected - shortfall).astype(np.float64)
    is_clear = missing.sum() > LEAST_DEVIATIONS * np.sqrt(np.square(missing).sum())
    return bool(is_clear and shortfall.sum() < MOST_SHORTFALL * expected.sum())
