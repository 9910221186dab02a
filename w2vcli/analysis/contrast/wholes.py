"""Allows for slices that differ as wholes, as when one era has another style than the next.

The contexts of a word such as "the" are a sample of the whole text, so they differ as much as the
wholes do and show nothing else.
"""

from w2vcli._native.query.uses import SliceTest
from w2vcli.analysis.contrast.uses import Uses

SHUFFLES = 200
LEAST_OWN_SHARE = 1 / 3  # With less of its contexts its own, a word's difference is scaled down.


class Wholes:
    """Tests the uses of all words together, as if they were one word."""

    def __init__(self, uses: Uses, seed: int) -> None:
        test = uses.of_any_word().test()
        self.differ = test is not None and not test.shuffle(seed, SHUFFLES, 1)[0]
        self._length = test.length if test and self.differ else 0
        self._distance = self._length * test.observed if test else 0

    def scale(self, word: SliceTest) -> float:
        """Returns 1, or less if the word's mean use is little longer than that of any word."""
        own_share = 1 - self._length / word.length if word.length else 1
        return min(max(own_share / LEAST_OWN_SHARE, 0), 1)

    def excess(self, word: SliceTest) -> float:
        """Returns the word's difference, less the part that the wholes would give it anyway."""
        usual = self._distance / word.length if word.length else 0
        return self.scale(word) * (word.observed - usual)
