"""N-grams, composing and the fit, against plain Python and NumPy."""

import random

import numpy as np
import pytest

from tests import reference
from w2vcli._native.train import kernel
from w2vcli.basics.csr import CSR
from w2vcli.config.settings import Settings
from w2vcli.model.model import zero_model
from w2vcli.model.subwords import fit
from w2vcli.model.subwords.groups import EDGE_WEIGHT, NgramGroups
from w2vcli.model.subwords.ngrams import COLLISION_FREE_BUCKETS, Ngrams
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine import composer as subwords


def random_words(count, letters="abcdü日😀<"):
    chance = random.Random(0)
    words = ("".join(chance.choices(letters, k=chance.randint(1, 9))) for _ in range(count))
    return list(dict.fromkeys(words))


def incidence(words, ngrams):
    matrix = np.zeros((len(words), ngrams.buckets))
    for row, word in zip(matrix, words, strict=True):
        np.add.at(row, np.array(reference.buckets(word, *vars(ngrams).values()), int), 1)
    return matrix


def test_the_hashes_are_those_that_fasttext_is_known_to_give():
    def first(word):
        return Ngrams(3, 6, COLLISION_FREE_BUCKETS).of_words([word]).members[0]

    assert [first("where"), first("über"), first("日本")] == [1048167652, 2515793082, 3018758587]
    assert reference.ngrams("ab", 1, 2) == ["<a", "a", "ab", "b", "b>"]


@pytest.mark.parametrize("lengths", [(1, 1), (1, 3), (3, 6), (5, 5), (12, 50)])
def test_every_word_gets_its_ngrams(lengths):
    words, ngrams = [*random_words(300), "</s>", ""], Ngrams(*lengths, 1009)
    lists = ngrams.of_words(words)
    found = [part.tolist() for part in np.split(lists.members, lists.starts[1:-1])]
    assert found == [reference.buckets(word, *lengths, 1009) for word in words]


@pytest.mark.parametrize("name", kernel.available())
@pytest.mark.parametrize("width", [1, 7, 16, 100, 301])
def test_every_kernel_adds_unaligned_rows_in_order(name, width, monkeypatch):
    monkeypatch.setenv("W2V_KERNEL", name)
    chance = np.random.default_rng(width)
    rows = chance.standard_normal((50, width), np.float32)
    unaligned = np.frombuffer(b"\0" + rows.tobytes(), np.float32, offset=1).reshape(rows.shape)
    lists = CSR(np.array([0, 0, 1, 4, 90]), chance.integers(50, size=90, dtype=np.uint32))
    expected = [sum(rows[part], rows[0]) for part in np.split(lists.members, [0, 1, 4])]
    assert (lists.add_rows(unaligned, np.tile(rows[0], (4, 1))) == expected).all()


def changed_model(words, **settings):
    model = zero_model(Vocabulary(words, np.ones(len(words), int)), Settings(size=21, **settings))
    chance = np.random.default_rng(0)
    model.composed = chance.standard_normal(model.inputs.shape, np.float32)
    change = chance.standard_normal(model.inputs.shape) + 0.5  # they agree in part
    model.inputs[:] = model.composed + change * (chance.random((len(words), 1)) < 0.7)
    return model


def compose(model, threads, frozen=0):
    composer = subwords.Composer(
        model, NgramGroups(model.words, Ngrams.of(model.settings)), threads, {"inputs": frozen}
    )
    composer.start()
    composer.compose()
    return composer


@pytest.mark.parametrize("ngrams", [Ngrams(2, 4, 5003), Ngrams(1, 3, 40), Ngrams(20, 20, 9)])
def test_composing_moves_each_word_as_its_rows_would(ngrams):
    words = random_words(300, "abcdü日")
    model = changed_model(words, subwords=ngrams.lengths, buckets=ngrams.buckets)
    base, change = model.composed.copy(), (model.inputs - model.composed).astype(float)
    has = incidence(words, ngrams)
    sums, squares = has.T @ change, has.T @ (change**2).sum(axis=1)
    capped = sums * np.minimum(1, squares / np.maximum((sums**2).sum(axis=1), 1e-30))[:, None]
    weights, edge = np.ones(ngrams.buckets), EDGE_WEIGHT
    for word in words:
        for ngram in reference.ngrams(word, ngrams.shortest, ngrams.longest):
            if ngram[0] == "<" or ngram[-1] == ">":
                weights[reference.ngram_hash(ngram) % ngrams.buckets] = edge
    moved = (edge * change + has * weights @ capped) / (edge + has @ weights)[:, None]

    composer = compose(model, 2)
    assert model.inputs == pytest.approx(base + NgramGroups.step * moved, abs=1e-4)
    once = model.inputs.copy()
    composer.compose()
    assert (model.inputs == once).all() and (model.composed == once).all()


def test_composing_and_fitting_give_the_same_bytes_on_any_threads(monkeypatch):
    monkeypatch.setattr(subwords, "PART", 200)
    results = set()
    for threads in (1, 2, 3, 7):
        model = changed_model(random_words(3000), subwords="2-5")
        compose(model, threads)
        _, rows = fit.fit(
            NgramGroups(model.words, Ngrams.of(model.settings)), model.inputs, threads
        )
        results.add(model.inputs.tobytes() + rows.tobytes())
    assert len(results) == 1


def test_frozen_words_are_not_moved():
    model = changed_model(random_words(200), subwords="2-4")
    model.inputs[:50] = before = model.composed[:50].copy()
    compose(model, 1, frozen=50)
    assert (model.inputs[:50] == before).all()


def test_the_fit_is_the_ridge_regression(monkeypatch):
    monkeypatch.setattr(fit, "STEPS", 200)
    words, ngrams = random_words(200), Ngrams(2, 4, 1501)
    matrix = np.random.default_rng(0).standard_normal((len(words), 20), np.float32)
    buckets, rows = fit.fit(NgramGroups(words, ngrams), matrix, 2)
    has = incidence(words, ngrams)
    assert buckets.tolist() == np.flatnonzero(has.any(axis=0)).tolist()
    has, lengths = has[:, buckets], np.linalg.norm(matrix, axis=1, keepdims=True)
    means, penalty = has / has.sum(axis=1, keepdims=True), has.sum(axis=0) ** -fit.POWER
    normal = means.T @ means + fit.RIDGE * np.diag(penalty)
    expected = np.linalg.solve(normal, means.T @ (matrix / lengths * np.median(lengths)))
    assert rows == pytest.approx(expected, abs=2e-3)


def test_a_longer_epoch_is_composed_more_often():
    groups = NgramGroups(random_words(200), Ngrams.of(Settings(subwords="3-6")))
    few, some, more, most = (
        subwords.compositions_per_epoch(groups, tokens, Settings())
        for tokens in (1, 1e6, 2e6, 1e12)
    )
    assert (few, most) == (4, 200) and more == pytest.approx(2 * some, abs=1) and some > few
