"""Detects from word counts alone whether a corpus repeats a model's earlier training data.

Two independent texts differ by chance, so many words have a lower count in the second text than in
the first text. If the second text contains the first text, no word has a lower count. The
*shortfall* is the sum, over all words, of how much lower the count is. "Repeated data" in
docs/methods.md describes the test.
"""

import numpy as np

from w2vcli.basics.arrays import Ints

# The shortfall must be under this share of the shortfall that chance would give. The shortfall
# falls that low if the corpus repeats about three quarters of the earlier data.
MOST_SHORTFALL = 0.5
LEAST_DEVIATIONS = 3  # The shortfall must also be this many standard deviations below chance.


def repeats(given: Ints, earlier: Ints) -> bool:
    """Returns whether the corpus with the `given` counts contains most of the earlier data.

    `earlier` has the counts of the same words, in the same order, in the earlier data.
    """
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
