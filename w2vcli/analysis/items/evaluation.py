"""Measures how often a sentence's last token is among the best answers to the tokens before it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from w2vcli._native.words import UNKNOWN
from w2vcli.analysis.items.baselines import WAYS, Cooccurrence, Popularity, Text
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.arrays import Doubles, Ids, Ints, row_blocks
from w2vcli.csr import CSR
from w2vcli.errors import W2VError
from w2vcli.parallel import ordered_map

Z = 1.96  # This gives 95 % intervals.
MOST_TOKENS = 2**31  # Positions have 32 bits, and line ends use some of them.


@dataclass
class Score:
    hit_rate: float
    ndcg: float
    hit_rate_interval: tuple[float, float]
    ndcg_interval: tuple[float, float]

    @classmethod
    def of(cls, gains: Doubles) -> "Score":
        """Scores the gains, with Wilson's interval for the hit rate and the normal one for NDCG."""
        total = len(gains)
        rate = float((gains > 0).mean())
        ndcg = float(gains.mean())
        centre = rate * total + Z**2 / 2
        margin = Z * math.sqrt(total * rate * (1 - rate) + Z**2 / 4)
        wilson = (
            _share((centre - margin) / (total + Z**2)),
            _share((centre + margin) / (total + Z**2)),
        )
        return cls(
            rate, ndcg, wilson, (_share(ndcg - _margin(gains)), _share(ndcg + _margin(gains)))
        )


@dataclass
class Evaluation(Score):
    n: int
    answered: int  # In these questions the model knows the answer, and an item of the history.
    total: int
    repeats: int  # In these questions the answer is in the history.
    baselines: dict[str, Score]
    counting: str  # This names the way of counting co-occurrence that did best.
    verdict: str


class Questions:
    def __init__(self, sentences: CSR, words: int) -> None:
        asked = sentences.lengths > 1
        is_history = np.ones(len(sentences.members), bool)
        if not asked.any():
            raise W2VError(
                "no sentence has two tokens, so there is nothing to ask; "
                "for a log with an event on each line, use `field` and `group_by`"
            )
        if len(sentences.members) > MOST_TOKENS:
            raise W2VError(f"evaluate takes at most {MOST_TOKENS:,} tokens; give fewer users")
        is_history[(lasts := sentences.starts[1:] - 1)] = False
        rest = sentences.where(is_history)
        self.histories = CSR(np.append(rest.starts[:-1][asked], len(rest.members)), rest.members)
        self.answers: Ids = sentences.members[lasts[asked]]
        self.counts: Ints = np.bincount(rest.members, minlength=words)

    def gains(
        self,
        best: Callable[[CSR], Ids],
        rows: Ids,
        batch: int,
        threads: int,
        on_progress: Callable[[float], None],
    ) -> Doubles:
        """Returns each question's discounted gain, or 0 for a miss.

        `rows` translates the corpus's word ids into the numbers that `best` uses.
        """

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
    def gains(name: str, best: Callable[[CSR], Ids], rows: Ids, batch: int) -> Doubles:
        return questions.gains(best, rows, batch, threads, lambda share: on_progress(name, share))

    own = gains("the model", lambda some: predictor.best(some)[0], rows, predictor.batch)
    ranks = np.argsort(np.argsort(-questions.counts, kind="stable")).astype(np.uint32)
    ranks[questions.counts == 0] = UNKNOWN
    text = Text(questions.histories.as_rows(ranks))
    popular = Popularity(len(text.places), predictor.count, predictor.keep_seen)
    ways = {}
    for name, way in WAYS.items():
        counted = Cooccurrence(text, way, predictor.count, predictor.keep_seen, threads)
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
    """Compares the model with the best baseline question by question, which is a paired test."""
    name = max(baselines, key=lambda name: np.count_nonzero(baselines[name]))
    leads = np.sign(own) - np.sign(baselines[name])
    name = name.replace("cooccurrence", "co-occurrence")
    lead = float(leads.mean())
    if not lead:
        return f"A tie: the model finds the answer as often as {name} does."
    doubt = "" if abs(lead) > _margin(leads) and len(leads) > 3 else ", which may be chance"
    if lead < 0:
        return f"Counting wins: {name} beats the model by {-100 * lead:.2f} points{doubt}."
    return f"The model wins: it beats {name} by {100 * lead:.2f} points{doubt}."


def _margin(values: Doubles) -> float:
    return Z * float(values.std()) / math.sqrt(max(len(values) - 1, 1))


def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)
