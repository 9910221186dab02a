"""Cosines of word pairs, against people's scores for them."""

from collections.abc import Callable
from dataclasses import dataclass

from w2vcli._spellings import folded
from w2vcli.analysis.statistics import pearson, spearman
from w2vcli.vectors import Vectors, normalize


@dataclass
class PairsScore:
    spearman: float
    pearson: float
    answered: int
    total: int


def cosine(vectors: Vectors, first: int, second: int) -> float:
    a, b = normalize(vectors.matrix[[first, second]])
    return float(a @ b)


def evaluate_pairs(
    vectors: Vectors, pairs: list[tuple[str, str, float]], fold: Callable[[str], str] = folded
) -> PairsScore:
    index = vectors.folded_index(fold)
    known = [(a, b, score) for a, b, score in pairs if fold(a) in index and fold(b) in index]
    cosines = [cosine(vectors, index[fold(a)], index[fold(b)]) for a, b, _ in known]
    scores = [score for _, _, score in known]
    return PairsScore(spearman(scores, cosines), pearson(scores, cosines), len(known), len(pairs))
