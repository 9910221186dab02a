import json
from pathlib import Path

import numpy as np
import pytest

from tests.support import (
    OBJECTIVES,
    QUICK,
    files_here,
    model_in,
    refusal,
    trained,
    w2v,
    w2v_json,
    write,
)
from w2vcli._native.train import kernel
from w2vcli.analysis.queries.analogy import SectionScore, evaluate
from w2vcli.analysis.queries.neighbors import near_each
from w2vcli.config.settings import Settings
from w2vcli.formats.testsets import read_questions
from w2vcli.model.model import zero_model
from w2vcli.model.vectors import normalize
from w2vcli.model.vocabulary import Vocabulary
from w2vcli.training.engine.weights import Weights


def unit_vectors(model):
    vectors = model.vectors()
    normalize(vectors.matrix)
    return vectors


def accuracy(model, questions):
    scores = evaluate(unit_vectors(model), read_questions(str(questions)))
    return SectionScore.sum("", scores).accuracy


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("cbow", [True, False])
@pytest.mark.parametrize("threads", [1, 3])
def test_planted_analogies_are_learned(corpus, questions, objective, cbow, threads):
    model = trained(corpus, threads, objective=objective, cbow=cbow, window=2, epochs=4)
    assert model.losses[-1] < model.losses[0]
    assert accuracy(model, questions) > 0.9


@pytest.mark.parametrize(
    "settings",
    [
        {"unit_input": True},
        {"init": "normal"},
        {"objective": "nce", "fixed_normalizer": True},
        {"noise_sharing": 0},
        {"noise_sharing": 8},
        {"exclude_window": True},
        {"negative": 1},
        {"negative": 100},
        {"noise_power": -0.5},
        {"shuffle": False},
        {"size": 129},
    ],
    ids=str,
)
def test_every_option_learns(corpus, questions, settings):
    assert accuracy(trained(corpus, 2, cbow=False, alpha=0.025, **settings), questions) > 0.9


@pytest.mark.parametrize("name", kernel.available())
def test_every_kernel_learns(corpus, questions, name, monkeypatch):
    monkeypatch.setenv("W2V_KERNEL", name)
    assert accuracy(trained(corpus, cbow=False), questions) > 0.9


@pytest.mark.parametrize("objective", ["negative", "nce", "softmax"])
def test_tied_models_have_one_matrix(corpus, objective):
    w2v("train", corpus, "-o", "m.w2v", "--tie", "--objective", objective, *QUICK)
    model = model_in("m.w2v")
    assert model.outputs is model.inputs
    assert model.losses[1] < model.losses[0]


def test_the_smallest_size_trains(corpus):
    losses = trained(corpus, size=1, cbow=False, alpha=0.025).losses
    assert losses[1] < losses[0] < 6 * np.log(2)


def test_unit_inputs_have_length_one(corpus):
    inputs = trained(corpus, unit_input=True).inputs
    assert np.linalg.norm(inputs, axis=1) == pytest.approx(1, abs=1e-5)


def test_both_inits_have_the_same_variance():
    def drawn(init):
        vocabulary = Vocabulary(list(map(str, range(2000))), np.ones(2000, int))
        weights = Weights(zero_model(vocabulary, Settings(size=50, init=init)))
        weights.randomize()
        return weights.inputs

    uniform, normal = drawn("uniform"), drawn("normal")
    assert 0.099 < abs(uniform).max() <= 0.1 < abs(normal).max()
    assert normal.std() == pytest.approx(uniform.std(), rel=0.01)


@pytest.mark.parametrize("cbow", [True, False])
def test_four_words(cbow):
    random = np.random.default_rng(0)
    lines = (" ".join(random.choice(list(pair), 100)) for pair in ["AT", "CG"] * 200)
    model = trained(write("dna.txt", "\n".join(lines)), 2, cbow=cbow, size=100)
    assert model.losses[-1] < 3.2
    unit = unit_vectors(model)
    nearest = [
        found[0][0] for found in near_each(unit, unit.take([unit.row(base) for base in "AC"]), 1)
    ]
    assert nearest == ["T", "G"]


@pytest.mark.parametrize("cbow", [True, False])
def test_baskets_with_a_huge_window(cbow):
    random = np.random.default_rng(0)
    lines = (" ".join(f"{n % 5}_{i}" for i in random.permutation(400)[:300]) for n in range(150))
    alpha = 0.05 if cbow else 0.025
    write("baskets.txt", "\n".join(lines))
    model = trained("baskets.txt", 2, cbow=cbow, alpha=alpha, window=500, fixed_window=True)
    unit = unit_vectors(model)
    found = zip(unit.words, near_each(unit, unit, 1), strict=True)
    assert np.mean([word[0] == ranking[0][0][0] for word, ranking in found]) > 0.95


def test_one_thread_gives_the_same_bytes(corpus):
    def output(hash_seed, *options):
        arguments = "train", corpus, "-o", "-", "--format", "model", *QUICK, *options
        return w2v(*arguments, env={"PYTHONHASHSEED": hash_seed}).stdout

    assert output("1") == output("2") != output("1", "--seed", 2)


def test_the_loss_is_a_mean_per_prediction(corpus):
    for cbow in (True, False):
        unmoved = trained(corpus, cbow=cbow, alpha=1e-12, min_alpha=0, objective="softmax")
        assert unmoved.losses == pytest.approx([np.log(len(unmoved.words))] * 2, rel=1e-5)
    assert trained(corpus, 8).losses == pytest.approx(trained(corpus, 1).losses, rel=0.05)


def test_json_and_log(corpus):
    result = w2v_json("train", corpus, "-o", "v.bin", "--log", "log.jsonl", *QUICK)
    assert (result["vocab_size"], result["tokens"]) == (96, 60_000)
    assert result["words_per_second"] * result["seconds"] == pytest.approx(120_000)
    assert result["kernel"] == kernel.chosen().name
    log = [json.loads(line) for line in Path("log.jsonl").read_text().splitlines()]
    assert [record["loss"] for record in log] == result["loss"]
    assert [(record["epoch"], record["words"]) for record in log] == [(1, 60_000), (2, 60_000)]
    assert [record["alpha"] for record in log] == pytest.approx([0.0250025, 5e-6])


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_diverged_run_writes_nothing(corpus, objective):
    options = "--alpha", 1000, "--objective", objective, "--checkpoint", "c.w2v"
    assert "lower learning rate" in refusal("train", corpus, "-o", "v.bin", *options, *QUICK)
    assert files_here() == []


def test_the_rates_follow_the_architecture_unless_given():
    assert (Settings().alpha, Settings(cbow=False).alpha) == (0.05, 0.025)
    assert Settings(cbow=False, alpha=0.05).alpha == 0.05
    assert Settings(alpha=0.1).min_alpha == 1e-5
