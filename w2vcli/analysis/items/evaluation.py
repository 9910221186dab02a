"""How often the last token of a sentence is among the best answers to those before it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from w2vcli._native.words import UNKNOWN
from w2vcli.analysis.items.baselines import WAYS, Cooccurrence, Popularity, Text
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.arrays import Doubles, Ids, Ints, row_blocks
from w2vcli.csr import Lists
from w2vcli.errors import W2VError
from w2vcli.parallel import ordered_map

Z = 1.96  # for 95 %
MOST_TOKENS = 2**31  # places are 32-bit, and line ends take some


@dataclass
class Score:
    hit_rate: float
    ndcg: float
    hit_rate_interval: tuple[float, float]
    ndcg_interval: tuple[float, float]

    @classmethod
    def of(cls, gains: Doubles) -> "Score":
        """Wilson's interval for the hit rate, and the normal one for NDCG."""
        total, rate, ndcg = len(gains), float((gains > 0).mean()), float(gains.mean())
        centre = rate * total + Z**2 / 2
        reach = Z * math.sqrt(total * rate * (1 - rate) + Z**2 / 4)
        wilson = (
            _share((centre - reach) / (total + Z**2)),
            _share((centre + reach) / (total + Z**2)),
        )
        return cls(rate, ndcg, wilson, (_share(ndcg - _reach(gains)), _share(ndcg + _reach(gains))))


@dataclass
class Evaluation(Score):
    n: int
    answered: int  # the model knows the answer, and an item of the history
    total: int
    repeats: int  # the answer is in the history
    baselines: dict[str, Score]
    counting: str  # the way of counting co-occurrence that did best
    verdict: str


class Questions:
    def __init__(self, sentences: Lists, words: int) -> None:
        asked, is_history = sentences.lengths > 1, np.ones(len(sentences.members), bool)
        if not asked.any():
            raise W2VError(
                "no sentence has two tokens, so there is nothing to ask; "
                "for a log with an event on each line, use `field` and `group_by`"
            )
        if len(sentences.members) > MOST_TOKENS:
            raise W2VError(f"evaluate takes at most {MOST_TOKENS:,} tokens; give fewer users")
        is_history[(lasts := sentences.starts[1:] - 1)] = False
        rest = sentences.where(is_history)
        self.histories = Lists(np.append(rest.starts[:-1][asked], len(rest.members)), rest.members)
        self.answers: Ids = sentences.members[lasts[asked]]
        self.counts: Ints = np.bincount(rest.members, minlength=words)

    def gains(
        self,
        best: Callable[[Lists], Ids],
        rows: Ids,
        batch: int,
        threads: int,
        on_progress: Callable[[float], None],
    ) -> Doubles:
        """Each question's discounted gain; 0 for a miss. `best` knows the words by their `rows`."""

        def gains_of(some: slice) -> Doubles:
            histories = self.histories.take(np.arange(some.start, some.stop)).as_rows(rows)
            found = best(histories)
            hits = (found == rows[self.answers[some], None]) & (found != UNKNOWN)
            on_progress(some.start / len(self.answers))
            return np.where(hits.any(axis=1), 1 / np.log2(hits.argmax(axis=1) + 2), 0)

        batches = row_blocks(len(self.answers), 1, batch)
        return np.concatenate(list(ordered_map(gains_of, batches, threads)))


def evaluate(
    predictor: Predictor,
    questions: Questions,
    rows: Ids,
    threads: int,
    on_progress: Callable[[str, float], None],
) -> Evaluation:
    def gains(name: str, best: Callable[[Lists], Ids], rows: Ids, batch: int) -> Doubles:
        return questions.gains(best, rows, batch, threads, lambda share: on_progress(name, share))

    own = gains("the model", lambda some: predictor.best(some)[0], rows, predictor.batch)
    ranks = np.argsort(np.argsort(-questions.counts, kind="stable")).astype(np.uint32)
    ranks[questions.counts == 0] = UNKNOWN
    text, rules = Text(questions.histories.as_rows(ranks)), (predictor.count, predictor.keep_seen)
    popular, ways = Popularity(len(text.places), *rules), {}
    for name, way in WAYS.items():
        counted = Cooccurrence(text, way, *rules, threads)
        ways[name] = gains(f"counting, {name}", counted.best, ranks, counted.batch)
    counting = max(ways, key=lambda name: np.count_nonzero(ways[name]))
    baselines = {
        "popularity": gains("popularity", popular.best, ranks, predictor.batch),
        "cooccurrence": ways[counting],
    }
    histories, answers = questions.histories, questions.answers
    is_known = (histories.as_rows(rows).lengths > 0) & (rows[answers] != UNKNOWN)
    repeated = histories.where(histories.members == np.repeat(answers, histories.lengths))
    return Evaluation(
        **vars(Score.of(own)),
        n=predictor.count,
        answered=int(is_known.sum()),
        total=len(answers),
        repeats=int(np.count_nonzero(repeated.lengths)),
        baselines={name: Score.of(found) for name, found in baselines.items()},
        counting=counting,
        verdict=_verdict(own, baselines),
    )


def _verdict(own: Doubles, baselines: dict[str, Doubles]) -> str:
    """Both meet the same questions, so their difference is surer than their intervals suggest."""
    name = max(baselines, key=lambda name: np.count_nonzero(baselines[name]))
    leads = np.sign(own) - np.sign(baselines[name])
    name, lead = name.replace("coo", "co-o"), float(leads.mean())
    if not lead:
        return f"A tie: the model finds the answer as often as {name} does."
    doubt = "" if abs(lead) > _reach(leads) and len(leads) > 3 else ", which may be chance"
    if lead < 0:
        return f"Counting wins: {name} beats the model by {-100 * lead:.2f} points{doubt}."
    return f"The model wins: it beats {name} by {100 * lead:.2f} points{doubt}."


def _reach(values: Doubles) -> float:
    return Z * float(values.std()) / math.sqrt(max(len(values) - 1, 1))


def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)
