"""Turns any recommender's scores into answers, and holds every rule on what may be an answer."""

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
    """Finds the best items for each history, among the items that may be recommended.

    Attributes:
        count: How many items to recommend for each history.
        allowed: Marks the items of the catalog that may be recommended at all.
        keep_seen: Whether an item of the history, or a node's existing neighbour, may be
            recommended.
        on_second_side: Marks the second side of a bipartite graph, whose answers must be on the
            side opposite to the history's last node. It is None for any other data.
        links: A graph's adjacency lists, or None. If they are given, each history is one node,
            which is never recommended to itself.
    """

    count: int
    allowed: Flags
    keep_seen: bool
    on_second_side: Flags | None = None
    links: CSR | None = None

    def recommend(
        self, recommender: Recommender, histories: Prefixes, fallback: Recommender | None = None
    ) -> tuple[Ids, Floats]:
        """Recommends `count` items for each history.

        Args:
            recommender: Scores the items.
            histories: The item ids of each history.
            fallback: Scores the histories that `recommender` cannot answer. Without a fallback,
                those histories get no answers.

        Returns:
            The item ids, the best first, and their probabilities, each with a row for each history.
            Unfilled entries have the id UNKNOWN. The probabilities are a softmax over all scored
            items, including the items that may not be recommended.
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
        """Ranks precomputed scores, and returns each right answer's `Questions.gains` value."""
        histories, answers = questions.histories, questions.answers
        # Most right answers are not in the top `count`. The search of a row can stop as soon as
        # `count` items score above the row's best right answer.
        highest, owners = np.full(len(scores), -np.inf, np.float32), answers.owners()
        np.maximum.at(
            highest, owners, scores[owners, answers.members.clip(max=scores.shape[1] - 1)]
        )
        top_k = TopK(self._barred(histories), self.allowed, self.count)
        top_k.add(self._across_sides(scores, 0, histories), enough=highest)
        return questions.gains(top_k.ranked()[0])

    def possible(self, histories: Prefixes) -> Flags:
        """Returns a mask with a row for each history, of the items that may be recommended."""
        is_open = np.tile(self.allowed, (len(histories), 1))
        barred = self._barred(histories)
        lists = CSR.of_ranges(barred.members, barred.starts, barred.stops)
        is_open[lists.owners(), lists.members] = False
        if (sides := self.on_second_side) is not None:
            is_open &= sides[histories.last, None] != sides
        return is_open

    def _barred(self, histories: Prefixes) -> Prefixes:
        """Returns for each history the items that are ruled out because they were already seen."""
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
