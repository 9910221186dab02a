"""Evaluates the model, the baselines and the blends on the same held-out items or edges."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from w2vcli.analysis.recommend.blend import Blend
from w2vcli.analysis.recommend.by_model import ByModel
from w2vcli.analysis.recommend.counting import Counters
from w2vcli.analysis.recommend.questions import Questions
from w2vcli.analysis.recommend.ranker import Ranker
from w2vcli.analysis.recommend.scores import Outcome, clear_best
from w2vcli.basics.arrays import Doubles, Flags, Floats, Ids, Ints
from w2vcli.basics.csr import Prefixes
from w2vcli.basics.parallel import ordered_map

# A blend's share is the weight of counting. The usual share is kept unless another is clearly
# better.
USUAL_SHARE = 0.5
SHARES = (0.1, 0.3, USUAL_SHARE, 0.7, 0.9)
RIVALS = 200  # For the AUC, a held-out edge is compared with this many random nodes, its rivals.
Name = str | float  # Results are keyed by a recommender's name, or by the share for a blend.


@dataclass(frozen=True)
class Examiner:
    """Runs an evaluation. The model and each baseline score a batch once, and blends reuse that.

    Attributes:
        model: The model as a recommender.
        counters: The baselines.
        ranker: Turns the scores of every recommender into answers.
        share: The weight of counting in the blend, or None to choose the best of the `SHARES`.
        hidden_links: A graph's held-out edges, as rows of two nodes that are sorted by the first
            node. If they are given, the AUC is measured too.
    """

    model: ByModel
    counters: Counters
    ranker: Ranker
    share: float | None
    hidden_links: Ids | None = None

    def outcome(
        self,
        questions: Questions,
        repeats: int,
        threads: int,
        on_progress: Callable[[str, float], None],
    ) -> Outcome:
        """Asks every recommender all the questions, and returns the results for each question.

        Args:
            questions: The histories and their held-out answers.
            repeats: How many held-out items already occur in their own history. The number is only
                copied into the `Outcome`.
            threads: How many threads score the batches.
            on_progress: Receives the name of the step and the share of it that is done.
        """
        batches = questions.batches(self.counters.popularity.batch(self.ranker.count))
        parts, done = [], 0
        for part in ordered_map(self._ask, batches, threads):
            parts.append(part)
            on_progress("asking", (done := done + part["model"].shape[1]) / len(questions))
        results = {name: np.concatenate([p[name] for p in parts], axis=1) for name in parts[0]}
        groups = questions.answer_groups
        named = {name: rows for name, rows in results.items() if isinstance(name, str)}
        blends = {name: rows for name, rows in results.items() if not isinstance(name, str)}
        share, named["blend"] = _cross_validated(blends, groups)
        gains = {name: rows[0] for name, rows in named.items()}
        aucs = {name: _mean(rows[1]) for name, rows in named.items() if len(rows) > 1}
        answered = questions.answerable(self.model.width)
        return Outcome(gains, groups, answered, repeats, self.counters.way, share, aucs)

    @cached_property
    def _blends(self) -> dict[float, Blend]:
        shares = SHARES if self.share is None else [self.share]
        return {share: Blend(self.model, self.counters, share) for share in shares}

    def _ask(self, batch: Questions) -> dict[Name, Doubles]:
        """Returns for each recommender a row of gains, and for a graph also a row of AUCs.

        A question's gain is 1 / log2(rank + 1) for a hit, and 0 for a miss.
        """
        rivals = None if self.hidden_links is None else self._rivals(batch, self.hidden_links)
        results = {}
        for name, scores in self._tables(batch.histories):
            gains = self.ranker.gains(scores, batch)
            results[name] = np.array([gains, _aucs(scores, batch, *rivals)] if rivals else [gains])
        return results

    def _tables(self, histories: Prefixes) -> Iterator[tuple[Name, Floats]]:
        """Yields each recommender's name and score matrix.

        Memory is reused, so a matrix is valid only until the next matrix is yielded.
        """
        counters = self.counters
        yield "popularity", (spare := counters.popularity.scores(histories))
        yield "cooccurrence", (counted := counters.cooccurrence.scores(histories))
        if counters.history:
            yield "history", counters.history.scores(histories)
        if counters.for_blend is not counters.cooccurrence:
            counted = counters.for_blend.scores(histories)
        own = self.model.scores(histories)
        widened = next(iter(self._blends.values())).widened(own, histories)
        for share, blend in self._blends.items():
            yield share, blend.mixed(widened, counted, out=spare)
        own[~self.model.can_answer(histories)] = -np.inf
        yield "model", own

    def _rivals(self, batch: Questions, hidden: Ids) -> tuple[Ints, Flags]:
        """Draws random nodes as negative examples for the AUC.

        Returns:
            The nodes, and a mask with a row for each history. The mask marks the nodes that the
            ranker could recommend, and that have no held-out edge from the history's node.
        """
        nodes, is_unlinked = batch.histories.last, self.ranker.possible(batch.histories)
        near = hidden[slice(*np.searchsorted(hidden[:, 0], [nodes[0], nodes[-1] + 1]))]
        near = near[np.isin(near[:, 0], nodes)]
        is_unlinked[np.searchsorted(nodes, near[:, 0]), near[:, 1]] = False
        rivals = np.random.default_rng(batch.groups[0]).integers(is_unlinked.shape[1], size=RIVALS)
        return rivals, is_unlinked[:, rivals]


def _aucs(scores: Floats, batch: Questions, rivals: Ints, is_rival: Flags) -> Doubles:
    """Returns for each right answer the share of its rivals that have a lower score.

    A tie counts half. The result is NaN for an answer that has no rivals.
    """

    def at(rows: Ints, nodes: Ints | Ids) -> Floats:
        width = scores.shape[1]  # The model has no score for a node that it lacks.
        return np.where(nodes < width, scores[rows, np.minimum(nodes, width - 1)], -np.inf)

    rows = batch.answers.owners()
    true = at(rows, batch.answers.members)[:, None]
    others, is_rival = at(np.arange(len(scores))[:, None], rivals)[rows], is_rival[rows]
    points = ((true > others) & is_rival).sum(axis=1) + ((true >= others) & is_rival).sum(axis=1)
    aucs: Doubles = points / np.where(is_rival.any(axis=1), 2 * is_rival.sum(axis=1), np.nan)
    return aucs


def _mean(values: Doubles) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan


def _cross_validated(blends: dict[float, Doubles], groups: Ints) -> tuple[float, Doubles]:
    """Chooses the blend's share by two-fold cross-validation.

    The share is chosen on the test questions. A validation set from the training events, as in
    tuning.py, would favour the model, because the model was trained on those events. To keep the
    result fair, the groups (users or nodes) are split into two halves, and each half is scored with
    the share that is best for the other half.

    Returns:
        The share that is best for all groups, and the cross-validated results of the blend.
    """

    def chosen(by: Flags) -> float:
        gains = {share: rows[0][by] for share, rows in blends.items()}
        return clear_best(gains, USUAL_SHARE if len(blends) > 1 else min(blends), groups[by])

    is_odd = np.unique(groups, return_inverse=True)[1] % 2 == 1
    results = np.where(is_odd, blends[chosen(~is_odd)], blends[chosen(is_odd)])
    return chosen(np.ones(len(groups), bool)), results
