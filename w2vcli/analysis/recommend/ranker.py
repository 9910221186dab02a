"""Turns any recommender's scores into answers. Every rule about what may be an answer is here."""

from dataclasses import dataclass

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.recommend.questions import Questions
from w2vcli.analysis.recommend.recommender import Recommender
from w2vcli.analysis.top_k import TopK, across_sides
from w2vcli.basics.arrays import Doubles, Flags, Floats, Ids
from w2vcli.basics.csr import CSR, Prefixes


@dataclass(frozen=True)
class Ranker:
    """Finds the `count` best answers to each history."""

    count: int
    allowed: Flags  # Only these items of the catalog may be answers.
    keep_seen: bool  # An item of the history, or a node's neighbour, may be an answer.
    on_second_side: Flags | None = None  # In a bipartite graph, answers come from the other side.
    links: CSR | None = None  # If a graph's neighbour lists are given, each history is one node.

    def recommend(
        self, recommender: Recommender, histories: Prefixes, fallback: Recommender | None = None
    ) -> tuple[Ids, Floats]:
        """Returns each history's best items and their probabilities among all items.

        A history that the recommender cannot answer is given to the `fallback`, or gets no answers.
        """
        top_k = TopK(self._barred(histories), self.allowed, self.count)
        log_total = np.full(len(histories), -np.inf)
        for first, scores in recommender.slabs(histories):
            top_k.add(self._across_sides(scores, first, histories), first)
            top = scores.max(axis=1)
            scores -= top[:, None]
            total = np.exp(scores, out=scores) @ np.ones(scores.shape[1], np.float32)
            log_total = np.logaddexp(log_total, top + np.log(total, dtype=np.float64))
        items, scores = top_k.ranked()
        probabilities = np.exp(scores - log_total[:, None]).astype(np.float32)
        is_left = ~recommender.can_answer(histories)
        items[is_left] = UNKNOWN
        if fallback and is_left.any():
            items[is_left], probabilities[is_left] = self.recommend(fallback, histories[is_left])
        return items, probabilities

    def gains(self, scores: Floats, questions: Questions) -> Doubles:
        """Returns each answer's discounted gain, from scores that have been computed already."""
        histories, answers = questions.histories, questions.answers
        # Most answers are misses, which is clear as soon as enough other items have beaten them.
        highest, owners = np.full(len(scores), -np.inf, np.float32), answers.owners()
        np.maximum.at(
            highest, owners, scores[owners, answers.members.clip(max=scores.shape[1] - 1)]
        )
        top_k = TopK(self._barred(histories), self.allowed, self.count)
        top_k.add(self._across_sides(scores, 0, histories), enough=highest)
        return questions.gains(top_k.ranked()[0])

    def possible(self, histories: Prefixes) -> Flags:
        """Returns a row for each history, which marks the items that may be its answers."""
        is_open = np.tile(self.allowed, (len(histories), 1))
        barred = self._barred(histories)
        lists = CSR.of_ranges(barred.members, barred.starts, barred.stops)
        is_open[lists.owners(), lists.members] = False
        if (sides := self.on_second_side) is not None:
            is_open &= sides[histories.last, None] != sides
        return is_open

    def _barred(self, histories: Prefixes) -> Prefixes:
        if self.links is None:
            return Prefixes.empty(len(histories)) if self.keep_seen else histories
        if self.keep_seen:
            return histories
        linked = self.links.take(histories.last.astype(np.int64))
        with_own = np.insert(linked.members, linked.starts[:-1], histories.last)
        return Prefixes.of(CSR(linked.starts + np.arange(len(linked.starts)), with_own))

    def _across_sides(self, scores: Floats, first: int, histories: Prefixes) -> Floats:
        if (sides := self.on_second_side) is None or not histories.lengths.all():
            return scores
        return across_sides(scores, sides[histories.last], sides[first : first + scores.shape[1]])
