"""Cosines of word pairs, against people's scores for them."""

from collections.abc import Callable
from dataclasses import dataclass

from w2vcli.analysis.statistics import pearson, spearman
from w2vcli.suggestions import folded
from w2vcli.vectors import Vectors, normalize


@dataclass
class PairsScore:
    spearman: float
    pearson: float
    answered: int
    total: int
    unseen: int = 0  # answered pairs that rest on a word's spelling


def cosine(vectors: Vectors, first: int, second: int) -> float:
    a, b = normalize(vectors.matrix[[first, second]])
    return float(a @ b)


def evaluate_pairs(
    vectors: Vectors,
    pairs: list[tuple[str, str, float]],
    fold: Callable[[str], str] = folded,
    spelling: Callable[[str], str] = str,
) -> PairsScore:
    """A word that is not in the vocabulary goes to any subwords, in the given `spelling`."""
    index, words = vectors.folded_index(fold), {word for pair in pairs for word in pair[:2]}
    found = {word: vectors.words[index[fold(word)]] for word in words if fold(word) in index}
    others = {word: spelling(word) for word in words - found.keys()}
    unseen = set(vectors.unseen(others.values()))
    found |= {word: spelled for word, spelled in others.items() if spelled in unseen}
    known = [(found[a], found[b], score) for a, b, score in pairs if a in found and b in found]
    asked = vectors.of_words([word for pair in known for word in pair[:2]])
    cosines = [cosine(asked, row, row + 1) for row in range(0, len(asked), 2)]
    scores = [score for _, _, score in known]
    by_spelling = sum(not unseen.isdisjoint(pair[:2]) for pair in known)
    correlations = spearman(scores, cosines), pearson(scores, cosines)
    return PairsScore(*correlations, len(known), len(pairs), by_spelling)
