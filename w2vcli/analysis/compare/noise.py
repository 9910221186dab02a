"""Estimates how much words move by chance. Rare words move more, and so do short, vague ones."""

import math
from itertools import pairwise

import numpy as np

from w2vcli.analysis.compare.change import Moves
from w2vcli.basics.arrays import Doubles

BAND_WORDS = 150  # The first band of frequency has this many words.
BAND_GROWTH = 1.3  # Each band ends this many times as far down the ranks as the one before.
LEAST_SPREAD = 0.1  # This is a spread of logs, so it is about a tenth of the change.


class Noise:
    """The usual change at each frequency: a median, since most words have not changed."""

    def __init__(self, moves: Moves) -> None:
        change, length = np.log(moves.change), np.log(moves.length + 1e-9)
        length -= _by_band(length, 50)
        slope = length @ (change - _by_band(change, 50)) / (length @ length + 1)
        self._for_length = slope * length
        # These are log changes, adjusted to the usual length in the word's band.
        self.adjusted = change - self._for_length
        self.usual = _by_band(self.adjusted, 50)
        self.spread = np.maximum(_by_band(self.adjusted, 84) - self.usual, LEAST_SPREAD)
        # Among n normal scores the highest is near the first term; the tails here are heavier.
        self.bar = math.sqrt(2 * math.log(len(change))) + 1

    def scores(self, change: Doubles, rows: slice | list[int] = slice(None)) -> Doubles:
        """Returns by how many standard deviations these words' changes exceed the usual change."""
        expected = self.usual[rows] + self._for_length[rows]
        return np.asarray((np.log(change) - expected) / self.spread[rows])


def _by_band(values: Doubles, percentile: float) -> Doubles:
    """Returns for each word the percentile of the values among the words of about its rank."""
    edges = [0]
    end = len(values)
    while BAND_GROWTH * (edge := max(edges[-1] * BAND_GROWTH, edges[-1] + BAND_WORDS)) < end:
        edges.append(int(edge))
    bands = list(pairwise([*edges, end]))
    found = [np.percentile(values[start:stop], percentile) for start, stop in bands]
    return np.interp(np.log1p(np.arange(len(values))), np.log(np.mean(bands, axis=1)), found)
