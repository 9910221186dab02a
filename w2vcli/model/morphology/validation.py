"""Keeps the candidate pairs that the vectors confirm: carpet/carpets, but not carpet/carpentry.

A pair "agrees" if its cosine is higher than the cosines of nearly all random pairs of words.
"""

from itertools import pairwise

import numpy as np

from w2vcli.basics.arrays import Doubles, Floats
from w2vcli.basics.parallel import for_each
from w2vcli.model.morphology.pairs import Pairs
from w2vcli.model.morphology.units import centre_and_scale

CHANCE = 0.05  # A pair agrees if at most this share of random pairs have a higher cosine.
RANDOM_PAIRS = 20_000
# A rule is valid if at least this number, and at least this share, of its pairs agree.
FEWEST_AGREEING, AGREEING_SHARE = 10, 0.35
FIRST_BAND, BAND_GROWTH = 200, 1.35


def validated(candidates: Pairs, vectors: Floats, threads: int) -> tuple[Pairs, Doubles]:
    """Returns the agreeing pairs of the valid rules, and each rule's share of agreeing pairs.

    The rows of `vectors` must be sorted by descending frequency. They are overwritten.
    """
    # Words of similar frequency have a direction in common, which is unrelated to their meaning.
    # Centring each frequency band removes that direction.
    for_each(lambda band: centre_and_scale(vectors[band]), _bands(len(vectors)), threads)
    drawn = np.random.RandomState(0).randint(len(vectors), size=(3, RANDOM_PAIRS), dtype=np.uint32)
    bar = np.quantile(Pairs(*drawn).cosines(vectors, threads), 1 - CHANCE, method="higher")
    agrees = candidates.cosines(vectors, threads) > bar
    agreeing = np.bincount(candidates.rules, agrees)
    shares = agreeing / np.bincount(candidates.rules)
    is_valid = (agreeing >= FEWEST_AGREEING) & (shares >= AGREEING_SHARE)
    return candidates[agrees & is_valid[candidates.rules]], shares


def _bands(words: int) -> list[slice]:
    """Splits the rows into bands of similar frequency. A short remainder joins the last band."""
    starts, next_start = [0], FIRST_BAND
    while next_start * BAND_GROWTH < words:
        starts.append(next_start)
        next_start = int(next_start * BAND_GROWTH)
    return [slice(*band) for band in pairwise([*starts, words])]
