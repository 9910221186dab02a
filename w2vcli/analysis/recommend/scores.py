"""Summarises an evaluation as hit rates and NDCG, with confidence intervals and a verdict.

The input is each question's gain, which is 1 / log2(rank + 1) for a hit and 0 for a miss.
"""

import math
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from w2vcli.basics.arrays import Doubles, Ints

Z = 1.96  # This gives 95 % intervals.
# `clear_best` switches from the default choice only if the improvement is greater than CLEAR times
# the improvement's 95 % margin of error.
CLEAR = 0.75
# With fewer sentences than this, the verdict is always a tie.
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
    """One recommender's results.

    Attributes:
        hit_rate: The share of the questions whose right answer is among the top n recommendations.
        ndcg: The mean of 1 / log2(rank + 1) over the questions, where a miss counts as 0.
        hit_rate_interval: The 95 % confidence interval of `hit_rate`.
        ndcg_interval: The 95 % confidence interval of `ndcg`.
        auc: For a graph, the probability that a held-out edge scores higher than an edge that does
            not exist. It is None for items.
    """

    hit_rate: float
    ndcg: float
    hit_rate_interval: tuple[float, float]
    ndcg_interval: tuple[float, float]
    auc: float | None = field(default=None, kw_only=True)

    @classmethod
    def of(cls, gains: Doubles, sentences: Ints | None = None) -> "Score":
        """Computes the score, with Wilson's interval for the hit rate and a normal one for NDCG.

        Args:
            gains: Each question's gain.
            sentences: The sentence that each question comes from. If given, the intervals are
                widened to allow for the correlation between the questions of one sentence.
        """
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
    """The result of `evaluate`. A question is one held-out item or edge.

    The fields that are inherited from `Score` describe the model, or the blend if a blend was asked
    for.

    Attributes:
        n: How many items were recommended for each history.
        answered: In how many questions the model knows both the right answer and at least one item
            of the history.
        total: How many questions there are.
        repeats: In how many questions the right answer is already in the history.
        baselines: The score of each baseline: "popularity", "cooccurrence", and, for items with
            `keep_seen`, "history". For a graph, "cooccurrence" counts common neighbours.
        counting: The way of counting co-occurrence that was chosen: "following", "near" or
            "together", or "common neighbours" for a graph.
        verdict: A comparison with the best baseline, in plain words.
        model: The score of the model alone.
        blend: The score of the blend of the model and counting.
        blend_share: The weight of counting in the blend, as it was given or chosen.
    """

    n: int
    answered: int
    total: int
    repeats: int
    baselines: dict[str, Score]
    counting: str
    verdict: str
    model: Score
    blend: Score
    blend_share: float

    @property
    def rows(self) -> dict[str, Score]:
        """Every recommender's score by name: "model", "blend", and then the baselines."""
        return {"model": self.model, "blend": self.blend, **self.baselines}


@dataclass
class Outcome:
    """The results of an evaluation for each question, before they are summarised.

    Attributes:
        gains: Each question's gain, for "model", "blend" and each baseline.
        sentences: The sentence or node that each question comes from. Questions with the same
            source are not independent.
        answered: See `Evaluation.answered`.
        repeats: See `Evaluation.repeats`.
        counting: See `Evaluation.counting`.
        share: The weight of counting in the blend.
        aucs: Each recommender's AUC. The dict is empty unless the questions are about a graph.
    """

    gains: dict[str, Doubles]
    sentences: Ints
    answered: int
    repeats: int
    counting: str
    share: float
    aucs: dict[str, float]

    def evaluation(self, n: int, is_of_blend: bool) -> Evaluation:
        """Summarises the results, which were measured with `n` recommendations for each history.

        The main figures and the verdict describe the blend if `is_of_blend`, and else the model.
        """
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
    """Returns the choice with the highest hit rate plus NDCG, or `usual` if the lead may be noise.

    Args:
        gains: Each question's gain, for each choice.
        usual: The default choice, which must be a key of `gains`.
        sentences: The sentence that each question comes from.
    """
    merits = {choice: np.sign(values) + values for choice, values in gains.items()}
    best = max(merits, key=lambda choice: merits[choice].sum())
    leads = merits[best] - merits[usual]
    return best if leads.any() and leads.mean() > CLEAR * _margin(leads, sentences) else usual


def _verdict(who: str, own: Doubles, baselines: dict[str, Doubles], sentences: Ints, n: int) -> str:
    """Compares the gains `own` with the best baseline in a paired test, and words the result.

    `who` is what the text calls the recommender whose gains are `own`.
    """
    name = max(baselines, key=lambda name: np.count_nonzero(baselines[name]))
    leads, ndcg_leads = 100 * (np.sign(own) - np.sign(baselines[name])), own - baselines[name]
    name = NAMES[name]
    lead, margin = float(leads.mean()), _margin(leads, sentences)
    if len(np.unique(sentences)) < FEWEST_SENTENCES:
        return f"A tie: too few users or nodes were tested to tell {who} from {name}."
    size = abs(lead)
    by = f"by {size:.2f} points (95 % interval: {size - margin:.2f} to {size + margin:.2f})"
    if size <= margin:
        lead_by_hits = 0
        verdict = (
            f"A tie: in the hit rate at {n}, {who} differs from {name} by {lead:+.2f} points, and "
            f"the 95 % interval, {lead - margin:.2f} to {lead + margin:.2f}, includes zero."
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
    """Returns the effective sample size, given that the values of one sentence are correlated."""
    deviations = values - values.mean()
    apart = float(np.square(deviations).sum())
    together = apart if sentences is None else np.square(np.bincount(sentences, deviations)).sum()
    return len(values) * apart / float(together) if together > apart else len(values)


def _margin(values: Doubles, sentences: Ints | None) -> float:
    """Returns the 95 % margin of error of the mean of the values."""
    return Z * float(values.std()) / math.sqrt(max(_independent(values, sentences) - 1, 1))


def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)
