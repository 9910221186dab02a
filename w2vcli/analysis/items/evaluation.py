"""Measures how often the next item is among a recommender's best answers, beside counting."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from w2vcli._native.text.words import UNKNOWN
from w2vcli.analysis.items.baselines import WAYS, Cooccurrence, Popularity
from w2vcli.analysis.items.prediction import Predictor
from w2vcli.analysis.items.questions import Questions
from w2vcli.analysis.occurrences import Occurrences
from w2vcli.basics.arrays import Doubles, Ids, Ints, row_slices
from w2vcli.basics.csr import Prefixes
from w2vcli.basics.parallel import ordered_map

Z = 1.96  # This gives 95 % intervals.
FEWEST_SENTENCES = 4


@dataclass
class Score:
    """A recommender's hit rate and NDCG, with their 95 % intervals."""

    hit_rate: float
    ndcg: float
    hit_rate_interval: tuple[float, float]
    ndcg_interval: tuple[float, float]

    @classmethod
    def of(cls, gains: Doubles, sentences: Ints | None = None) -> "Score":
        """Scores the gains, with Wilson's interval for the hit rate and the normal one for NDCG."""
        total = _independent(np.sign(gains), sentences)
        rate = float((gains > 0).mean())
        ndcg = float(gains.mean())
        centre = rate * total + Z**2 / 2
        margin = Z * math.sqrt(total * rate * (1 - rate) + Z**2 / 4)
        low, high = (_share((centre + side) / (total + Z**2)) for side in (-margin, margin))
        margin = _margin(gains, sentences)
        return cls(rate, ndcg, (low, high), (_share(ndcg - margin), _share(ndcg + margin)))


@dataclass
class Evaluation(Score):
    """The model's score, beside those of the baselines."""

    n: int
    answered: int  # In these questions the model knows the answer, and an item of the history.
    total: int
    repeats: int  # In these questions the answer is in the history.
    baselines: dict[str, Score]
    counting: str  # This names the way of counting co-occurrence that did best.
    verdict: str


def evaluate(
    predictor: Predictor,
    questions: Questions,
    rows: Ids,
    threads: int,
    on_progress: Callable[[str, float], None],
) -> Evaluation:
    def gains(name: str, best: Callable[[Prefixes], Ids], rows: Ids, batch: int) -> Doubles:
        """Returns each question's discounted gain, or 0 for a miss.

        `rows` translates the corpus's word ids into the numbers that `best` uses.
        """

        histories = questions.histories.as_rows(rows)

        def gains_of(some: slice) -> Doubles:
            found = best(histories[some])
            hits = (found == rows[questions.answers[some], None]) & (found != UNKNOWN)
            on_progress(name, some.start / len(questions))
            return np.where(hits.any(axis=1), 1 / np.log2(hits.argmax(axis=1) + 2), 0)

        batches = row_slices(len(questions), 1, batch)
        return np.concatenate(list(ordered_map(gains_of, batches, threads)))

    own = gains("the model", lambda some: predictor.best(some)[0], rows, predictor.batch)
    ranks = np.argsort(np.argsort(-questions.counts, kind="stable")).astype(np.uint32)
    ranks[questions.counts == 0] = UNKNOWN
    text = Occurrences(questions.past.as_rows(ranks))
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
    sentences = questions.sentences
    return Evaluation(
        **vars(Score.of(own, sentences)),
        n=predictor.count,
        answered=questions.answered(rows),
        total=len(questions),
        repeats=questions.repeats,
        baselines={name: Score.of(found, sentences) for name, found in baselines.items()},
        counting=counting,
        verdict=_verdict(own, baselines, sentences, predictor.count),
    )


def _verdict(own: Doubles, baselines: dict[str, Doubles], sentences: Ints, n: int) -> str:
    """Compares the model with the best baseline question by question, which is a paired test."""
    name = max(baselines, key=lambda name: np.count_nonzero(baselines[name]))
    leads, ndcg_leads = 100 * (np.sign(own) - np.sign(baselines[name])), own - baselines[name]
    name = name.replace("cooccurrence", "co-occurrence")
    lead, margin = float(leads.mean()), _margin(leads, sentences)
    if len(np.unique(sentences)) < FEWEST_SENTENCES:
        return f"A tie: there are too few sentences to tell the model from {name}."
    size = abs(lead)
    by = f"by {size:.2f} points (95 % interval: {size - margin:.2f} to {size + margin:.2f})"
    if size <= margin:
        lead_by_hits = 0
        verdict = (
            f"A tie in the hit rate at {n}: the model's lead over {name} is {lead:.2f} points, and "
            f"its 95 % interval, {lead - margin:.2f} to {lead + margin:.2f}, includes zero."
        )
    elif (lead_by_hits := np.sign(lead)) < 0:
        verdict = f"Counting wins in the hit rate at {n}: {name} beats the model {by}."
    else:
        verdict = f"The model wins in the hit rate at {n}: it beats {name} {by}."
    ndcg_lead = float(ndcg_leads.mean())
    if abs(ndcg_lead) > _margin(ndcg_leads, sentences) and np.sign(ndcg_lead) != lead_by_hits:
        verdict += f" In NDCG, {'the model' if ndcg_lead > 0 else name} is ahead."
    return verdict


def _independent(values: Doubles, sentences: Ints | None) -> float:
    """Returns how many independent values these are worth. Those of one sentence tend to agree."""
    deviations = values - values.mean()
    apart = float(np.square(deviations).sum())
    together = apart if sentences is None else np.square(np.bincount(sentences, deviations)).sum()
    return len(values) * apart / float(together) if together > apart else len(values)


def _margin(values: Doubles, sentences: Ints | None) -> float:
    return Z * float(values.std()) / math.sqrt(max(_independent(values, sentences) - 1, 1))


def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)
