"""Corrects for differences between the slices that affect all words, such as a change of style.

A change of style shifts the contexts of every word, even of the stop words. The contexts of a word
such as "the" are a sample of the whole text, so they differ exactly as much as the whole slices do,
and say nothing about the word itself.
"""

from w2vcli._native.query.uses import SliceTest
from w2vcli.analysis.contrast.uses import Uses

SHUFFLES = 200
# A word's own share measures how specific its contexts are:
#     1 - |mean use of all words|² / |mean use of the word|²
# If the own share is below this value, the word's difference is scaled down in proportion.
LEAST_OWN_SHARE = 1 / 3


class Wholes:
    """Tests the uses of all words together, as if they were the uses of one word.

    Attributes:
        differ: Whether the slices differ over all words together. That is the case if none of the
            SHUFFLES shuffles reaches the observed difference. Otherwise no correction is made.
    """

    def __init__(self, uses: Uses, seed: int) -> None:
        test = uses.of_any_word().test()
        self.differ = test is not None and not test.shuffle(seed, SHUFFLES, 1)[0]
        self._length = test.length if test and self.differ else 0
        self._distance = self._length * test.observed if test else 0

    def scale(self, word: SliceTest) -> float:
        """Returns the factor, from 0 to 1, by which a word's difference is multiplied.

        Uses are unit vectors, so their mean is long only if they point in similar directions. If a
        word's mean use is barely longer than the mean use of all words, the word's contexts are
        about as varied as the whole text, and the factor is below 1.
        """
        own_share = 1 - self._length / word.length if word.length else 1
        return min(max(own_share / LEAST_OWN_SHARE, 0), 1)

    def excess(self, word: SliceTest) -> float:
        """Returns a word's scaled difference, minus the part that the whole slices account for."""
        usual = self._distance / word.length if word.length else 0
        return self.scale(word) * (word.observed - usual)
