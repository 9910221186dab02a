"""Numbers all items that a recommender can speak of."""

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.estimates import Estimates
from w2vcli.basics.arrays import Flags, Ids
from w2vcli.model.vectors import on_second_side


class Catalog:
    """The model's words in their order, followed by the items that only a corpus has."""

    def __init__(
        self, estimates: Estimates, words: list[str] | None = None, rows: Ids | None = None
    ) -> None:
        """`rows` has the model's row for each of the corpus's `words`, or UNKNOWN."""
        model = estimates.model
        self.known = len(model.words)  # The model knows this many of the items.
        self.ids = np.zeros(0, np.uint32) if rows is None else rows.copy()  # by word of the corpus
        unknown = np.flatnonzero(self.ids == UNKNOWN)
        self.ids[unknown] = self.known + np.arange(len(unknown))
        others = [words[id] for id in unknown.tolist()] if words else []
        self.words = model.words + others if others else model.words
        # An untrained word of the model is never an answer, whatever scores the items.
        self.may_answer: Flags = np.append(estimates.is_trained, np.ones(len(others), bool))
        self.on_second_side: Flags | None = None
        if model.sides:
            of_others = on_second_side(model.sides, others)
            self.on_second_side = np.append(estimates.on_second_side, of_others)

    def __len__(self) -> int:
        return len(self.words)
