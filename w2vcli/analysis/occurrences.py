"""An inverted index of a corpus in memory: where each word occurs."""

import numpy as np

from w2vcli._native.words import LINE_END
from w2vcli.csr import CSR

MOST_TOKENS = 2**31  # Positions have 32 bits, and line ends use some of them.


class Occurrences:
    """All sentences in one array, between line ends, and each word's positions in it."""

    def __init__(self, sentences: CSR) -> None:
        self.ids = np.insert(sentences.members, sentences.starts, LINE_END)
        places = np.argsort(self.ids, kind="stable").astype(np.uint32)
        self.places = CSR(np.append(0, np.bincount(sentences.members).cumsum()), places)
