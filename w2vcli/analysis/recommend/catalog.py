"""Assigns an id to every item that can be in a history or be recommended."""

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.estimates import Estimates
from w2vcli.basics.arrays import Flags, Ids
from w2vcli.model.vectors import on_second_side


class Catalog:
    """The model's words in their order, followed by the items that occur only in a given corpus.

    Attributes:
        words: The name of each item. An item's id is its index in this list.
        known: The number of the model's words. An id below this number is also a row of the model.
        ids: For each word of the corpus, its id in the catalog.
        may_answer: Marks the items that may be recommended.
        on_second_side: Marks the nodes on the second side of a bipartite graph. It is None for any
            other model.
    """

    def __init__(
        self, estimates: Estimates, words: list[str] | None = None, rows: Ids | None = None
    ) -> None:
        """Builds the catalog of the model alone, or of the model and a corpus.

        Args:
            estimates: The model's probabilities.
            words: The distinct words of the corpus.
            rows: The model's row for each of the `words`, or UNKNOWN.
        """
        model = estimates.model
        self.known = len(model.words)
        self.ids = np.zeros(0, np.uint32) if rows is None else rows.copy()
        unknown = np.flatnonzero(self.ids == UNKNOWN)
        self.ids[unknown] = self.known + np.arange(len(unknown))
        others = [words[id] for id in unknown.tolist()] if words else []
        self.words = model.words + others if others else model.words
        # An untrained word of the model is never recommended, not even by a baseline.
        self.may_answer: Flags = np.append(estimates.is_trained, np.ones(len(others), bool))
        self.on_second_side: Flags | None = None
        if model.sides:
            of_others = on_second_side(model.sides, others)
            self.on_second_side = np.append(estimates.on_second_side, of_others)

    def __len__(self) -> int:
        return len(self.words)
