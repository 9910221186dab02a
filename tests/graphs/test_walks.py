"""The steps of walks, held to node2vec's exact probabilities."""

import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from scipy import stats

from tests.support import walks_of

# A hub, triangles, a leaf, a long way round, and edges that the directed graph has one way only.
EDGES = [
    tuple(pair)
    for pair in [
        "ab",
        "ac",
        "ad",
        "ae",
        "af",
        "bc",
        "cd",
        "ba",
        "dg",
        "gh",
        "hb",
        "ea",
        "ca",
        "fi",
        "ia",
        "ec",
    ]
]


def weights_of(rows, is_directed):
    weights = defaultdict(Counter)
    for source, target, *weight in rows:
        for a, b in [(source, target)] + [(target, source)] * (not is_directed):
            weights[a][b] = weights[a][b] + weight[0] if weight else 1
    return weights


def check_steps(rows, p, q, is_directed=False, walks=800):
    weights, seen = weights_of(rows, is_directed), defaultdict(Counter)
    options = {"weight": 3} if len(rows[0]) == 3 else {}
    for walk in walks_of(
        rows, p=p, q=q, directed=is_directed, walks=walks, walk_length=25, **options
    ):
        for step in zip([None, *walk], walk, walk[1:], strict=False):
            seen[step[:2]][step[2]] += 1
    statistic = freedom = 0
    for (previous, node), counts in seen.items():
        assert counts.keys() <= weights[node].keys()
        factors = [
            1 if not previous or x in weights[previous] else 1 / p if x == previous else 1 / q
            for x in weights[node]
        ]
        odds = np.multiply(factors, list(weights[node].values()))
        expected = odds / odds.sum() * counts.total()
        found = np.array([counts[x] for x in weights[node]])
        assert (np.abs(found - expected) < 6 * np.sqrt(expected) + 2).all(), (previous, node)
        statistic += ((found - expected) ** 2 / expected)[expected > 5].sum()
        freedom += max((expected > 5).sum() - 1, 0)
    assert stats.chi2.sf(statistic, max(freedom, 5)) > 1e-4


@pytest.mark.parametrize("is_directed", [False, True])
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    ("p", "q"),
    [(1, 1), (0.25, 0.25), (4, 1), (0.1, 2), (1, 4), (3, 0.5), (50, 40), (1e9, 1e9), (1e-9, 1e-9)],
)
def test_steps_follow_the_exact_probabilities(p, q, is_weighted, is_directed):
    chance = random.Random(0)
    rows = [(*edge, chance.choice([0.5, 1, 3, 8])) if is_weighted else edge for edge in EDGES]
    check_steps(rows, p, q, is_directed)


@pytest.mark.parametrize("seed", range(6))
def test_steps_on_random_graphs_where_most_proposals_fail(seed):
    chance = random.Random(seed)
    pairs = {tuple(chance.sample("abcdefghijkl", 2)) for _ in range(chance.choice([25, 90]))}
    rows = [(*pair, chance.uniform(0.1, 5)) if seed % 2 else pair for pair in sorted(pairs)]
    check_steps(rows, chance.choice([0.5, 30]), chance.choice([0.03, 30]), seed % 3 == 0)


def test_the_check_of_steps_can_fail(monkeypatch):
    real = walks_of
    monkeypatch.setitem(
        globals(), "walks_of", lambda rows, q, **rest: real(rows, q=1.1 * q, **rest)
    )
    with pytest.raises(AssertionError):
        check_steps(EDGES, 1, 2)


def test_a_large_hub_with_an_extreme_bias_is_quick_and_exact():
    leaves = 50_000
    star = [("hub", leaf) for leaf in range(leaves)]
    walks = walks_of(star, q=leaves - 1, walks=1, walk_length=9)
    returns = [walk[at] == walk[at + 2] for walk in walks for at in range(7) if walk[at] != "hub"]
    assert np.mean(returns) == pytest.approx(0.5, abs=0.01)


def test_each_node_starts_its_walks_and_a_dead_end_stops_them():
    walks = walks_of([("a", "b"), ("b", "c"), ("x", "y"), ("y", "x")], directed=True, walk_length=5)
    expected = {"abc": 10, "bc": 10, "xyxyx": 10, "yxyxy": 10}
    assert Counter(map("".join, walks)) == expected


def test_walks_follow_from_the_seed_and_the_epoch_alone():
    options = {"walks": 3000, "q": 0.5}
    first = walks_of(EDGES, threads=1, **options)
    assert walks_of(EDGES, threads=3, **options) == first
    assert walks_of(EDGES, seed=2, **options) != first != walks_of(EDGES, epoch=1, **options)
    shares = [walks_of(EDGES, share=slice(rank, None, 2), **options) for rank in (0, 1)]
    assert shares == [first[0::2], first[1::2]]


def test_loops_repeats_and_both_directions_change_no_walk():
    more = [*EDGES, ("a", "a"), *EDGES[:5], *(edge[::-1] for edge in EDGES[3:9])]
    assert walks_of(more, p=0.5) == walks_of(EDGES, p=0.5)
    weighted = [("a", "b", 3), ("a", "c", 1), ("b", "c", 2)]
    split = [
        ("a", "b", 1),
        ("a", "c", 1),
        ("b", "a", 2),
        ("c", "b", 2),
        ("c", "c", 9),
        ("a", "c", 0),
    ]
    assert walks_of(split, weight=3) == walks_of(weighted, weight=3)
