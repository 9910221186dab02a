"""Finds irregular forms, such as "took" for "take", which no spelling rule describes.

Two frequent words a and b are proposed for a rule if they have the same first letter, b is the
nearest word to a plus the rule's offset, and a is the nearest word to b minus that offset.

Many proposals are wrong, so a proposal is kept only if a second proposal joins the same two
families. A word's family is the word itself and the words that are linked to it. For example,
"take" and "taking" are linked. So the proposals take → took and took → taking both join the family
{take, taking} to the family {took}, and each supports the other.
"""

from collections.abc import Iterator

import numpy as np

from w2vcli.basics.arrays import Floats, Ids
from w2vcli.basics.csr import CSR
from w2vcli.model.morphology.pairs import Pairs

# Only this many of the most frequent words are searched. Irregular forms are frequent, and the
# vectors of rarer words are too noisy to reveal them.
WORDS = 10_000
RULES = 24  # Only this many rules are tried, starting with the rule that has the most links.
FEWEST_LINKS = 10
# For a rule such as ed → ing, a proposal's first word must resemble the rule's first words (the
# past tenses), and its second word must resemble the rule's second words. Resemblance is the dot
# product with the mean vector of those words. It is scaled so that the average of all words is 0
# and the average of those words is 1, and must exceed LIKENESS.
LIKENESS = 0.5
# The difference b - a, projected onto the rule's offset, must be at least this share of the
# offset's length.
PROGRESS = 0.6
# The cosine of the two words must reach this quantile of the cosines of the rule's links.
LOW_COSINE = 0.25
# Unit vectors are multiplied by this scale and rounded to integers. Every sum in a matrix product
# is then exact in float32, so the result does not depend on the CPU or on the threads of BLAS.
SCALE = 2048


def irregular_forms(links: Pairs, units: Floats, initials: Ids) -> Pairs:
    """Returns new links for irregular forms, each with the number of the rule that it resembles.

    Args:
        links: The links that the spelling rules have given.
        units: The unit vector of each word, sorted by descending frequency.
        initials: The first letter of each word, in the same order.
    """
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
    """Yields (first word, second word, rule) for each pair that fits one of the most used rules."""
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
    """Finds pairs of words whose vectors are related in the same way as one rule's links."""

    def __init__(self, links: Pairs, rows: Floats) -> None:
        sides = links.firsts, links.seconds
        first, second = (rows @ np.rint(rows[side].mean(axis=0)) for side in sides)
        self._is_first, self._is_second = (
            scores - scores.mean() > LIKENESS * (scores[side].mean() - scores.mean())
            for scores, side in zip((first, second), sides, strict=True)
        )
        self._along = second - first  # This is each row's dot product with the rule's offset.
        steps = self._along[links.seconds] - self._along[links.firsts]
        self._least_step = PROGRESS * steps.mean()
        self._least_product = np.quantile(links.cosines(rows, 1), LOW_COSINE, method="lower")

    def best_pairs(self, words: Ids, products: Floats) -> list[tuple[int, int]]:
        """Returns the pairs (a, b) of `words` that are mutual best matches under the rule's offset.

        That means that b is nearest to a plus the offset, and a is nearest to b minus the offset.

        `products` holds the dot products among `words`, with -inf on the diagonal.
        """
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
