"""What the step finds, what it changes, and what it leaves alone."""

import itertools
import random
import string
from collections import Counter

import numpy as np
import pytest

import w2vcli
from tests.morphology.language import (
    FALSE_FRIENDS,
    IRREGULAR,
    PREFIXED,
    SIZE,
    STEMS,
    UMLAUTS,
    language,
    stems,
)
from w2vcli.basics.csr import CSR
from w2vcli.model.morphology import candidates, fit
from w2vcli.model.morphology.pairs import Pairs
from w2vcli.model.morphology.refine import refine
from w2vcli.model.morphology.spellings import Spellings, are_alphabetic

NOISY, CLEAN = language()


def improved(vectors, **options):
    return w2vcli.export(vectors, morphology=True, **options)


def refined(words, matrix, counts, threads):
    rows = matrix.copy()
    assert refine(words, rows, counts, threads)
    return rows


def cosines(a, b):
    return (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


def test_the_forms_of_a_word_share_their_evidence_and_stay_apart():
    noisy, _ = language(noise=1)
    questions = [(a + "s", a + "ed", b + "s", b + "ed") for a, b in itertools.pairwise(STEMS[170:])]
    before, after = (
        np.mean([one.analogy(*question[:3], n=1)[0][0] == question[3] for question in questions])
        for one in (noisy, improved(noisy))
    )
    assert before < 0.6 and after > 0.9


@pytest.mark.parametrize("forms", [UMLAUTS, PREFIXED, IRREGULAR], ids=["umlaut", "prefix", "odd"])
def test_umlauts_prefixes_and_irregular_forms_lose_noise(forms):
    words = list(forms.values())
    before, after = (cosines(one[words], CLEAN[words]).mean() for one in (NOISY, improved(NOISY)))
    assert 1 - after < 0.7 * (1 - before)


def test_a_word_that_only_looks_like_a_form_stays_where_it_is():
    words = list(FALSE_FRIENDS.values())
    assert np.mean(cosines(improved(NOISY)[words], NOISY[words]) > 0.99) >= 0.7


def test_a_rare_word_leans_on_its_spelling_and_a_frequent_one_does_not():
    compounds = [stem + "wagon" + stem for stem in STEMS[200:220]]
    rows = np.random.default_rng(1).normal(size=(20, SIZE))
    words, matrix = [*NOISY.words, *compounds], np.vstack([NOISY.matrix, rows])

    def nearness(count):
        after = improved(w2vcli.from_arrays(words, matrix, [*NOISY.counts, *[count] * 20]))
        return cosines(after[compounds], after[STEMS[200:220]]).mean()

    assert nearness(5) > 0.2 and abs(nearness(500)) < 0.08


@pytest.mark.parametrize("first", ["а", "α", "ب", "क", "가", "𐐨"])
def test_any_alphabet_gives_the_same_vectors(first):
    letters = [c for c in map(chr, range(ord(first), ord(first) + 60)) if are_alphabetic([c])[0]]
    plain = [c for c in letters if Spellings([c]).initials[0] == ord(c)]
    used = sorted({*"".join(NOISY.words)} - {*string.digits, "ä"})
    table = str.maketrans(dict(zip(used, plain, strict=False)))
    latin = NOISY.select([word for word in NOISY.words if word not in UMLAUTS.values()])
    other = w2vcli.from_arrays(
        [w.translate(table) for w in latin.words], latin.matrix, latin.counts
    )
    assert not {*"".join(other.words)} & {*string.ascii_letters}
    assert np.quantile(cosines(improved(latin).matrix, improved(other).matrix), 0.02) > 0.99


@pytest.mark.parametrize(
    "words",
    [
        [f"sku{number}" for number in range(3000)],
        ["".join(letters) for letters in itertools.product("的一是不了人我在有他这中", repeat=3)],
        ["".join(letters) for letters in itertools.product("abcdefghijk", repeat=4)],
        ["one"],
    ],
    ids=["ids", "Chinese", "ids of letters", "one word"],
)
def test_nothing_changes_without_morphology(words):
    matrix = np.random.default_rng(0).normal(size=(len(words), 16)).astype(np.float32)
    with pytest.warns(w2vcli.W2VWarning, match="found no related forms"):
        assert np.array_equal(improved(w2vcli.from_arrays(words, matrix)).matrix, matrix)


def test_ids_chinese_and_zeros_among_words_keep_every_bit():
    others = ["北京", "北京大学", "E11.9", "x" * 60, STEMS[0] + "ly"]
    rows = np.random.default_rng(0).normal(size=(5, SIZE)) * [[1], [1], [1], [1], [0]]
    vectors = w2vcli.from_arrays([*NOISY.words, *others], np.vstack([NOISY.matrix, rows]))
    is_kept = (improved(vectors).matrix == vectors.matrix).all(axis=1)
    assert np.array(vectors.words)[is_kept].tolist() == [*NOISY.words[-50:], *others]


def test_the_bytes_do_not_depend_on_the_threads_or_on_how_the_work_is_cut(monkeypatch):
    expected = refined(NOISY.words, NOISY.matrix, NOISY.counts, 1).tobytes()
    monkeypatch.setattr(fit, "STRIP", 5)
    for threads in (2, 7):
        assert refined(NOISY.words, NOISY.matrix, NOISY.counts, threads).tobytes() == expected


@pytest.mark.parametrize("factor", [2.0**-90, 2.0**90])
def test_the_scale_of_the_vectors_does_not_matter(factor):
    usual, scaled = (refined(NOISY.words, NOISY.matrix * f, NOISY.counts, 1) for f in (1, factor))
    assert np.array_equal(usual * factor, scaled)


def test_the_counts_and_not_the_order_say_what_is_frequent():
    counts = np.arange(len(NOISY), 0, -1)
    order = np.random.default_rng(0).permutation(len(NOISY))
    shuffled = [NOISY.words[row] for row in order], NOISY.matrix[order], counts[order]
    expected = refined(NOISY.words, NOISY.matrix, counts, 1)[order]
    assert np.array_equal(refined(*shuffled, 1), expected)


def test_the_candidates_are_those_of_the_definition():
    chance = random.Random(0)
    endings = ["", "a", "ab", "b", "bab", "ababa", "bbbbbb"]
    words = list(
        {stem[:cut] + chance.choice(endings): 0 for stem in stems(150) for cut in (2, 3, 7, 7, 7)}
    )
    words += [prefix + word for word in words[::3] for prefix in ("xo", "xoxoxo")]
    rules = {}
    for a, b in itertools.combinations(words, 2):
        stem = next((n for n in range(len(a)) if a[n : n + 1] != b[n : n + 1]), len(a))
        ends = a[stem:], b[stem:]
        is_usual = stem >= 3 and max(map(len, ends)) <= 5
        if is_usual and sum(word.startswith(a[:stem]) for word in words) <= 60:
            rules[frozenset((a, b)), "ending"] = frozenset(ends)
        short, long = sorted((a, b), key=len)
        if long.endswith(short) and len(short) >= 3 and len(long) - len(short) <= 5:
            rules[frozenset((a, b)), "prefix"] = long.removesuffix(short)
    sizes = Counter(rules.values())
    expected = {
        frozenset(pair for (pair, _), own in rules.items() if own == rule)
        for rule, size in sizes.items()
        if size >= candidates.FEWEST_PAIRS
    }
    pairs = candidates.candidates(Spellings(words))
    found = {}
    for a, b, rule in zip(*vars(pairs).values(), strict=True):
        found.setdefault(rule, set()).add(frozenset((words[a], words[b])))
    assert len(expected) > 10 and {*map(frozenset, found.values())} == expected


def test_enough_sweeps_reach_the_least_squares_solution(monkeypatch):
    monkeypatch.setattr(fit, "SWEEPS", 200)
    draw = np.random.default_rng(0)
    links = Pairs(*np.uint32([[0, 0, 1, 3, 5], [1, 2, 2, 4, 4], [0, 1, 1, 0, 1]]))
    start, trust = draw.normal(size=(6, 11)).astype(np.float32), draw.uniform(0.3, 1, 5)
    counts = np.array([5.0, 5, 5, 900, 5, 70])  # The rarer word of each link has 5.
    anchors, found = (counts / 100) ** 0.125, start.copy()
    fit.Fit(links, trust, start, counts).apply(found, 0.7, 0, 1)

    steps = np.eye(6)[links.seconds] - np.eye(6)[links.firsts]
    degrees = abs(steps).T @ trust
    weights = 0.7 * trust / (degrees[links.firsts] * degrees[links.seconds]) ** 0.25
    offsets = [(steps @ start)[links.rules == rule].mean(axis=0) for rule in links.rules]
    system = np.diag(anchors) + steps.T * weights @ steps
    expected = np.linalg.solve(system, anchors[:, None] * start + steps.T * weights @ offsets)
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("size", [1, 8, 21])
def test_the_native_sums_equal_numpys(size):
    draw = np.random.default_rng(size)
    matrix = draw.normal(size=(9, size)).astype(np.float32)
    pairs = Pairs(*draw.integers(9, size=(3, 30), dtype=np.uint32))
    expected = (matrix[pairs.firsts] * matrix[pairs.seconds]).sum(axis=1)
    assert pairs.cosines(matrix, 2) == pytest.approx(expected, abs=1e-5)
    lists, sums = CSR(np.array([0, 0, 30]), pairs.firsts), np.ones((2, size), np.float32)
    lists.add_weighted_rows(expected, matrix, sums)
    assert sums[0].tolist() == [1] * size
    assert sums[1] == pytest.approx(1 + expected @ matrix[pairs.firsts], abs=1e-3)
