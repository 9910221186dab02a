"""Corrects for slices that differ as wholes, for example because two eras differ in style.

A change of style shifts the contexts of every word, even of the stop words. The contexts of a word
such as "the" are a sample of the whole text, so they differ exactly as much as the whole slices do,
and say nothing about the word itself.
"""

from w2vcli._native.query.uses import SliceTest
from w2vcli.analysis.contrast.uses import Uses

SHUFFLES = 200
# A word's own share is the part of its mean use's squared length that exceeds the squared length
# for all words together. If the own share is below this value, the word's difference is scaled
# down.
LEAST_OWN_SHARE = 1 / 3


class Wholes:
    """Tests the uses of all words together, as if they were the uses of one word.

    Attributes:
        differ: Whether the slices differ as wholes: no shuffle differed as much as the real slices.
            If they do not differ, no correction is made.
    """

    def __init__(self, uses: Uses, seed: int) -> None:
        test = uses.of_any_word().test()
        self.differ = test is not None and not test.shuffle(seed, SHUFFLES, 1)[0]
        self._length = test.length if test and self.differ else 0
        self._distance = self._length * test.observed if test else 0

    def scale(self, word: SliceTest) -> float:
        """Returns the factor, from 0 to 1, by which a word's difference is multiplied.

        The factor is below 1 if the word's mean use is barely longer than the mean use of all words
        together, because the word's contexts are then not specific to the word.
        """
        own_share = 1 - self._length / word.length if word.length else 1
        return min(max(own_share / LEAST_OWN_SHARE, 0), 1)

    def excess(self, word: SliceTest) -> float:
        """Returns a word's scaled difference, minus the part that the whole slices account for."""
        usual = self._distance / word.length if word.length else 0
        return self.scale(word) * (word.observed - usual)
