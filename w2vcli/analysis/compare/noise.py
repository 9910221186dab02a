"""Estimates how far words move by chance.

Rare words move further than frequent words, and words with short vectors, whose meaning is vague,
move further than words with long vectors. So each word is compared with the words in its band,
which is a range of frequency ranks, after a correction for its vector's length.
"""

import math
from itertools import pairwise

import numpy as np

from w2vcli.analysis.compare.change import Moves
from w2vcli.basics.arrays import Doubles

BAND_WORDS = 150  # The band of the most frequent words has this many words.
# A band that starts at rank r ends at max(r * BAND_GROWTH, r + BAND_WORDS).
BAND_GROWTH = 1.3
# This is the minimum of `Noise.spread`. A spread of 0.1 in the log of the change means that the
# change varies by about 10 %.
LEAST_SPREAD = 0.1


class Noise:
    """The usual change of each shared word, and how much that change varies.

    Attributes:
        adjusted: Each word's log change, corrected to the usual vector length in the word's band.
        usual: The median of `adjusted` around each word's rank. The median measures noise because
            most words have not really changed.
        spread: The standard deviation of `adjusted` around each word's rank, estimated as the
            distance from the median to the 84th percentile.
        bar: The score that a word must exceed to stand out.
    """

    def __init__(self, moves: Moves) -> None:
        change, length = np.log(moves.change), np.log(moves.length + 1e-9)
        length -= _by_band(length, 50)
        slope = length @ (change - _by_band(change, 50)) / (length @ length + 1)
        self._for_length = slope * length
        self.adjusted = change - self._for_length
        self.usual = _by_band(self.adjusted, 50)
        self.spread = np.maximum(_by_band(self.adjusted, 84) - self.usual, LEAST_SPREAD)
        # The highest of n standard normal scores is near sqrt(2 ln n). The 1 is added because these
        # scores have heavier tails.
        self.bar = math.sqrt(2 * math.log(len(change))) + 1

    def scores(self, change: Doubles, rows: slice | list[int] = slice(None)) -> Doubles:
        """Returns by how many standard deviations each change exceeds the word's usual change.

        `change` has one value for each of the shared words that `rows` selects.
        """
        expected = self.usual[rows] + self._for_length[rows]
        return np.asarray((np.log(change) - expected) / self.spread[rows])


def _by_band(values: Doubles, percentile: float) -> Doubles:
    """Returns for each word the percentile of `values` among words of similar frequency rank.

    The percentile is taken in each band, and is interpolated between the bands' centres.
    """
    edges = [0]
    end = len(values)
    while BAND_GROWTH * (edge := max(edges[-1] * BAND_GROWTH, edges[-1] + BAND_WORDS)) < end:
        edges.append(int(edge))
    bands = list(pairwise([*edges, end]))
    found = [np.percentile(values[start:stop], percentile) for start, stop in bands]
    return np.interp(np.log1p(np.arange(len(values))), np.log(np.mean(bands, axis=1)), found)
