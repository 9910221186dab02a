"""Keeps the candidate pairs that the vectors confirm: carpets for carpet, but not carpentry."""

from itertools import pairwise

import numpy as np

from w2vcli.basics.arrays import Doubles, Floats
from w2vcli.basics.parallel import for_each
from w2vcli.model.morphology.pairs import Pairs
from w2vcli.model.morphology.units import centre_and_scale

CHANCE = 0.05  # A pair agrees if only this share of random pairs have a higher cosine.
RANDOM_PAIRS = 20_000
FEWEST_AGREEING, AGREEING_SHARE = 10, 0.35  # A rule needs both to be valid.
FIRST_BAND, BAND_GROWTH = 200, 1.35


def validated(candidates: Pairs, vectors: Floats, threads: int) -> tuple[Pairs, Doubles]:
    """Returns the agreeing pairs of the valid rules, and each rule's share of agreeing pairs.

    The `vectors` must fall in frequency, and are overwritten.
    """
    # Words of like frequency have a direction in common, which says nothing of their meaning.
    for_each(lambda band: centre_and_scale(vectors[band]), _bands(len(vectors)), threads)
    drawn = np.random.RandomState(0).randint(len(vectors), size=(3, RANDOM_PAIRS), dtype=np.uint32)
    bar = np.quantile(Pairs(*drawn).cosines(vectors, threads), 1 - CHANCE, method="higher")
    agrees = candidates.cosines(vectors, threads) > bar
    agreeing = np.bincount(candidates.rules, agrees)
    shares = agreeing / np.bincount(candidates.rules)
    is_valid = (agreeing >= FEWEST_AGREEING) & (shares >= AGREEING_SHARE)
    return candidates[agrees & is_valid[candidates.rules]], shares


def _bands(words: int) -> list[slice]:
    """Cuts the rows into bands of like frequency. The last band takes any short rest."""
    starts, next_start = [0], FIRST_BAND
    while next_start * BAND_GROWTH < words:
        starts.append(next_start)
        next_start = int(next_start * BAND_GROWTH)
    return [slice(*band) for band in pairwise([*starts, words])]
