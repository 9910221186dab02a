"""An inverted index of a corpus in memory: where each word occurs."""

import numpy as np

from w2vcli._native.text.words import LINE_END
from w2vcli.basics.csr import CSR

# Positions have 32 bits. Tokens may use only half of that range, because each line end takes a
# position too, and a corpus may have as many lines as tokens.
MOST_TOKENS = 2**31


class Occurrences:
    """A corpus as one array of word ids, with the positions at which each word occurs.

    Attributes:
        ids: All sentences end to end, with LINE_END before, between and after them.
        places: For each word id, the word's positions in `ids`, in increasing order.
    """

    def __init__(self, sentences: CSR) -> None:
        self.ids = np.insert(sentences.members, sentences.starts, LINE_END)
        # Sorting each id together with its position is several times faster than a stable argsort.
        keys = np.left_shift(self.ids, 32, dtype=np.uint64)
        keys |= np.arange(len(keys), dtype=np.uint32)
        keys.sort()
        places = keys.astype(np.uint32)
        del keys
        self.places = CSR(np.append(0, np.bincount(sentences.members).cumsum()), places)
