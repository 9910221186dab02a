"""Suggests similar spellings for an out-of-vocabulary word."""

import difflib
import unicodedata
from collections.abc import Callable

import numpy as np

from w2vcli.basics.arrays import Ids
from w2vcli.basics.escapes import printable

SHORTLIST = 50
LONGEST_QUERY = 40  # Further characters do not help to find a close spelling.


class Speller:
    """Finds the words of a vocabulary that are spelled most like a given word.

    difflib is slow, so it is given only a shortlist: the words that share the most letters and
    letter pairs with the given word.
    """

    def __init__(self, words: list[str]) -> None:
        self._words = words
        self._letters = _codes("\n".join(["", *words, ""]))
        self._pairs = _pairs(self._letters)
        self._lengths = np.fromiter(map(len, words), np.int64, len(words)) + 1
        self._starts = self._lengths.cumsum() - self._lengths

    def hint(self, word: str, known: Callable[[str], bool]) -> str:
        """Returns text to append to an error message, which suggests what `word` was meant to be.

        The text starts with "; ", or is empty if no word is similar. `known` returns whether a word
        is in the vocabulary.
        """
        for form in ("NFC", "NFD"):
            if known(unicodedata.normalize(form, word)):
                return (
                    f"; the vocabulary has this word in another Unicode form, {form}, which looks "
                    "the same"
                )
        cased = list(filter(known, (word.lower(), word.title(), word.upper())))
        close = cased[:1] or difflib.get_close_matches(word, self._shortlist(word))
        return f"; closest spellings: {printable(', '.join(close))}" if close else ""

    def _shortlist(self, word: str) -> list[str]:
        if len(self._words) <= SHORTLIST:
            return self._words
        letters = _codes(f"\n{word[:LONGEST_QUERY]}\n")
        shared = np.zeros(len(self._words))
        for theirs, ours in ((self._letters[:-1], letters), (self._pairs, _pairs(letters))):
            hits = np.zeros(len(theirs), bool)
            for code in set(ours.tolist()):
                hits |= theirs == code
            counts = np.add.reduceat(hits.view(np.uint8), self._starts)
            shared += np.minimum(counts, len(letters) - 1)
        best = np.argpartition(-shared / (self._lengths + len(letters)), SHORTLIST)[:SHORTLIST]
        return [self._words[row] for row in best.tolist()]


def _codes(text: str) -> Ids:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _pairs(letters: Ids) -> Ids:
    return letters[:-1] << np.uint32(16) ^ letters[1:]
