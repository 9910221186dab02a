"""Finds irregular forms, such as took for take, which no rule of spelling describes.

Two frequent words are proposed for a rule if they have the same initial, and each is the other's
best answer to the rule's analogy. Many proposals are wrong. So a proposal is kept only if a second
proposal joins the same two families of words: took to take, and also took to taking.
"""

from collections.abc import Iterator

import numpy as np

from w2vcli.basics.arrays import Floats, Ids
from w2vcli.basics.csr import CSR
from w2vcli.model.morphology.pairs import Pairs

WORDS = 10_000  # Irregular forms are frequent, and rarer vectors are too noisy to show them.
RULES = 24
FEWEST_LINKS = 10
LIKENESS = 0.5  # Each word must show this much of what the words on its side of the rule share.
PROGRESS = 0.6  # The two words must differ by this much of the rule's mean difference.
LOW_COSINE = 0.25  # Their cosine must be above this quantile of the rule's own pairs.
# Unit rows are rounded to whole numbers of this scale. Every sum in a matrix product is then exact
# in float32, so the result does not depend on the CPU or on the threads of BLAS.
SCALE = 2048


def irregular_forms(links: Pairs, units: Floats, initials: Ids) -> Pairs:
    """Returns further links. The rows of `units` and `initials` must fall in frequency."""
    links = links[np.maximum(links.firsts, links.seconds) < WORDS]
    families = [{row} for row in range(WORDS)]
    for a, b in zip(links.firsts.tolist(), links.seconds.tolist(), strict=True):
        families[a].add(b)
        families[b].add(a)

    endings = links[initials[links.firsts] == initials[links.seconds]]
    proposed: dict[frozenset[int], tuple[int, int, int]] = {}
    for a, b, rule in _proposals(endings, np.rint(units[:WORDS] * SCALE), initials[:WORDS]):
        if b not in families[a]:
            proposed.setdefault(frozenset((a, b)), (a, b, rule))
    kept = [
        (a, b, rule)
        for a, b, rule in proposed.values()
        if sum(frozenset((x, y)) in proposed for x in families[a] for y in families[b]) > 1
    ]
    return Pairs(*np.array(kept, np.uint32).reshape(-1, 3).T)


def _proposals(links: Pairs, rows: Floats, initials: Ids) -> Iterator[tuple[int, int, int]]:
    """Yields the pairs that fit one of the most used rules, each with that rule."""
    sizes = np.bincount(links.rules)
    most_used = np.argsort(-sizes, kind="stable")[:RULES]
    numbers = most_used[sizes[most_used] >= FEWEST_LINKS].tolist()
    rules = {number: _Rule(links[links.rules == number], rows) for number in numbers}
    _, by_initial = CSR(np.arange(len(initials) + 1), initials).transposed()
    for words in np.split(by_initial.members, by_initial.starts[1:-1]):
        products = rows[words] @ rows[words].T
        np.fill_diagonal(products, -np.inf)
        for number, rule in rules.items():
            yield from ((a, b, number) for a, b in rule.best_pairs(words, products))


class _Rule:
    """What the vectors of a rule's first words and second words look like."""

    def __init__(self, links: Pairs, rows: Floats) -> None:
        sides = links.firsts, links.seconds
        first, second = (rows @ np.rint(rows[side].mean(axis=0)) for side in sides)
        self._is_first, self._is_second = (
            scores - scores.mean() > LIKENESS * (scores[side].mean() - scores.mean())
            for scores, side in zip((first, second), sides, strict=True)
        )
        self._along = second - first  # This is each row's product with the mean difference.
        steps = self._along[links.seconds] - self._along[links.firsts]
        self._least_step = PROGRESS * steps.mean()
        self._least_product = np.quantile(links.cosines(rows, 1), LOW_COSINE, method="lower")

    def best_pairs(self, words: Ids, products: Floats) -> list[tuple[int, int]]:
        """Returns the pairs of `words` in which each word is the other's best answer."""
        firsts, seconds = (
            np.flatnonzero(side[words]) for side in (self._is_first, self._is_second)
        )
        if not len(firsts) or not len(seconds):
            return []
        along = self._along[words]
        scores = products[firsts].take(seconds, axis=1)
        scores += along[seconds]
        scores -= along[firsts, None]
        answers = scores.argmax(axis=1)
        is_mutual = scores.argmax(axis=0)[answers] == np.arange(len(firsts))
        a, b = firsts[is_mutual], seconds[answers[is_mutual]]
        fits = (products[a, b] >= self._least_product) & (along[b] - along[a] >= self._least_step)
        return list(zip(words[a[fits]].tolist(), words[b[fits]].tolist(), strict=True))
