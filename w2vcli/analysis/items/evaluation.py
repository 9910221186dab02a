"""Measures how often the next item is among the best answers of the model, counting and a blend."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from w2vcli.analysis.items.baselines import WAYS, Cooccurrence, Popularity, by_popularity
from w2vcli.analysis.items.blend import Answers, Blend
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.analysis.items.questions import Questions
from w2vcli.analysis.items.scores import Outcome, gains_of
from w2vcli.analysis.occurrences import Occurrences
from w2vcli.basics.arrays import Doubles, Ids, row_slices
from w2vcli.basics.csr import Prefixes
from w2vcli.basics.parallel import ordered_map


@dataclass
class Examiner:
    """Puts the questions to one recommender after another."""

    questions: Questions
    predictor: Predictor
    threads: int
    on_progress: Callable[[str, float], None]

    def outcome(self, words: list[str], rows: Ids, share: float) -> Outcome:
        """`rows` has the model's row for each of the corpus's `words`."""
        questions, predictor = self.questions, self.predictor
        gains = {"model": self._gains("the model", lambda h: predictor.best(h)[0], rows)}
        ranks = by_popularity(questions.counts)
        way, counted, gains["cooccurrence"] = self.best_counting()
        popular = Popularity(int(np.count_nonzero(questions.counts)), *self._rules)
        gains["popularity"] = self._gains("popularity", popular.best, ranks)
        answers = Answers(predictor, words, rows)
        blend, ids = Blend(predictor, answers, rows, counted, ranks, share), _numbers(len(rows))
        gains["blend"] = self._gains(
            "the blend", lambda h: blend.best(h)[0], ids, answers.batch, answers.columns
        )
        return Outcome(gains, questions.sentences, questions.answered(rows), questions.repeats, way)

    def best_counting(self) -> tuple[str, Cooccurrence, Doubles]:
        """Returns the way of counting with the most hits, its counts and its gains."""
        ranks = by_popularity(self.questions.counts)
        text = Occurrences(self.questions.past.as_rows(ranks))

        def tried(way: str) -> tuple[str, Cooccurrence, Doubles]:
            counted = Cooccurrence(text, WAYS[way], *self._rules, self.threads)
            return way, counted, self._gains(f"counting, {way}", counted.best, ranks, counted.batch)

        return max(map(tried, WAYS), key=lambda result: np.count_nonzero(result[2]))

    @property
    def _rules(self) -> tuple[int, bool]:
        return self.predictor.count, self.predictor.keep_seen

    def _gains(
        self,
        name: str,
        best: Callable[[Prefixes], Ids],
        asked_as: Ids,
        batch: int | None = None,
        answered_as: Ids | None = None,
    ) -> Doubles:
        """The two tables translate the corpus's word ids into the numbers that `best` uses."""
        questions = self.questions
        histories = questions.histories.as_rows(asked_as)
        answers = (asked_as if answered_as is None else answered_as)[questions.answers]

        def of_batch(some: slice) -> Doubles:
            self.on_progress(name, some.start / len(questions))
            return gains_of(best(histories[some]), answers[some])

        batches = row_slices(len(questions), 1, batch or self.predictor.batch)
        return np.concatenate(list(ordered_map(of_batch, batches, self.threads)))


def _numbers(count: int) -> Ids:
    return np.arange(count, dtype=np.uint32)
