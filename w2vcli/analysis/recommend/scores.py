"""Turns each question's gain into hit rates, their intervals and a verdict."""

import math
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from w2vcli.basics.arrays import Doubles, Ints

Z = 1.96  # This gives 95 % intervals.
CLEAR = 0.75  # A constant is changed only for a lead of this share of its 95 % margin.
FEWEST_SENTENCES = 4
NAMES = {
    "model": "the model",
    "blend": "the blend",
    "cooccurrence": "co-occurrence",
    "popularity": "popularity",
    "history": "the user's history",
}
Choice = TypeVar("Choice")


@dataclass
class Score:
    """A recommender's hit rate and NDCG, with their 95 % intervals."""

    hit_rate: float
    ndcg: float
    hit_rate_interval: tuple[float, float]
    ndcg_interval: tuple[float, float]
    # For a graph, this is the chance that a hidden edge scores above one that does not exist.
    auc: float | None = field(default=None, kw_only=True)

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
    """The score of the model, or of the blend that was asked for, beside the others."""

    n: int
    answered: int  # In these questions the model knows the answer, and an item of the history.
    total: int
    repeats: int  # In these questions the answer is in the history.
    baselines: dict[str, Score]
    counting: str  # This names the way of counting co-occurrence that did best.
    verdict: str
    model: Score
    blend: Score
    blend_share: float

    @property
    def rows(self) -> dict[str, Score]:
        """Every recommender's score."""
        return {"model": self.model, "blend": self.blend, **self.baselines}


@dataclass
class Outcome:
    """What came of all questions."""

    gains: dict[str, Doubles]  # The keys are `model`, `blend` and the names of the baselines.
    sentences: Ints  # Questions from one sentence are not independent.
    answered: int
    repeats: int
    counting: str
    share: float
    aucs: dict[str, float]

    def evaluation(self, n: int, is_of_blend: bool) -> Evaluation:
        scores = {name: Score.of(gains, self.sentences) for name, gains in self.gains.items()}
        for name, auc in self.aucs.items():
            scores[name].auc = auc
        own = "blend" if is_of_blend else "model"
        baselines = {name: self.gains[name] for name in scores if name not in ("model", "blend")}
        return Evaluation(
            **vars(scores[own]),
            n=n,
            answered=self.answered,
            total=len(self.sentences),
            repeats=self.repeats,
            baselines={name: scores[name] for name in baselines},
            counting=self.counting,
            verdict=_verdict(NAMES[own], self.gains[own], baselines, self.sentences, n),
            model=scores["model"],
            blend=scores["blend"],
            blend_share=self.share,
        )


def clear_best(gains: dict[Choice, Doubles], usual: Choice, sentences: Ints) -> Choice:
    """Returns the choice with the most hits and gain, unless its lead over `usual` may be noise."""
    merits = {choice: np.sign(values) + values for choice, values in gains.items()}
    best = max(merits, key=lambda choice: merits[choice].sum())
    leads = merits[best] - merits[usual]
    return best if leads.any() and leads.mean() > CLEAR * _margin(leads, sentences) else usual


def _verdict(who: str, own: Doubles, baselines: dict[str, Doubles], sentences: Ints, n: int) -> str:
    """Compares the model with the best baseline question by question, which is a paired test."""
    name = max(baselines, key=lambda name: np.count_nonzero(baselines[name]))
    leads, ndcg_leads = 100 * (np.sign(own) - np.sign(baselines[name])), own - baselines[name]
    name = NAMES[name]
    lead, margin = float(leads.mean()), _margin(leads, sentences)
    if len(np.unique(sentences)) < FEWEST_SENTENCES:
        return f"A tie: there are too few sentences to tell {who} from {name}."
    size = abs(lead)
    by = f"by {size:.2f} points (95 % interval: {size - margin:.2f} to {size + margin:.2f})"
    if size <= margin:
        lead_by_hits = 0
        verdict = (
            f"A tie in the hit rate at {n}: {who}'s lead over {name} is {lead:.2f} points, and "
            f"its 95 % interval, {lead - margin:.2f} to {lead + margin:.2f}, includes zero."
        )
    elif (lead_by_hits := np.sign(lead)) < 0:
        verdict = f"Counting wins in the hit rate at {n}: {name} beats {who} {by}."
    else:
        verdict = f"{who.capitalize()} wins in the hit rate at {n}: it beats {name} {by}."
    ndcg_lead = float(ndcg_leads.mean())
    if abs(ndcg_lead) > _margin(ndcg_leads, sentences) and np.sign(ndcg_lead) != lead_by_hits:
        verdict += f" In NDCG, {who if ndcg_lead > 0 else name} is ahead."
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
